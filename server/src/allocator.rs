//! The memory allocator. Scans allocate and free much on many threads, which the system's own handles poorly.

use std::ffi::c_long;

use libmimalloc_sys::{mi_option_set_default, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay` in mimalloc.h, which the bindings do not name.
const PURGE_DELAY: mi_option_t = 15;
/// With the default of a second, what several scans freed stays resident together. Much less slows each scan.
const PURGE_DELAY_MILLISECONDS: c_long = 200;

/// `MIMALLOC_PURGE_DELAY` still wins.
#[allow(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub fn tune() {
    // SAFETY: setting an option is unsafe only beside other threads, and `main` calls this before it starts any.
    unsafe { mi_option_set_default(PURGE_DELAY, PURGE_DELAY_MILLISECONDS) }
}
