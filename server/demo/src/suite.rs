//! The library's tests, and how long each usually takes.

use crate::schedule::Setup;

const NONE: &[&str] = &[];
const TYPES: &[&str] = &["float16", "bfloat16", "float32", "float64"];
const SIZES: &[&str] = &["1KiB", "1MiB", "64MiB"];
const SHAPES: &[&str] = &["128x128", "1024x768", "4096x4096"];
const MEMORY: &[&str] = &["host", "device", "managed"];
const OPERATORS: &[&str] = &["sum", "max", "prod"];

/// A function, its seconds, and two lists of parameters, every pair of which is a test.
type Function = (&'static str, f64, &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip]
const PYTHON: &[(&str, &[Function])] = &[
    ("examplegpu.transport.tests.test_endpoint", &[
        ("test_send_recv", 0.21, SIZES, MEMORY),
        ("test_tag_matching", 0.09, SIZES, NONE),
        ("test_active_message", 0.16, SIZES, MEMORY),
        ("test_scatter_gather_iov", 0.3, SIZES, MEMORY),
        ("test_reconnect_after_timeout", 4.2, NONE, NONE),
        ("test_listener_port_reuse", 0.8, NONE, NONE),
        ("test_close_while_sending", 0.6, MEMORY, NONE),
        ("test_large_transfer", 9.5, MEMORY, NONE),
    ]),
    ("examplegpu.transport.tests.test_peer", &[
        ("test_peer_access_enable", 1.4, NONE, NONE),
        ("test_peer_copy", 0.45, SIZES, NONE),
        ("test_allgather_eight_gpus", 6.0, SIZES, NONE),
        ("test_legacy_ipc_handle", 0.35, NONE, NONE),
        ("test_bandwidth", 2.1, SIZES, NONE),
    ]),
    ("examplegpu.memory.tests.test_pool", &[
        ("test_default_pool_is_empty", 0.02, NONE, NONE),
        ("test_allocate_and_free", 0.04, SIZES, MEMORY),
        ("test_alignment", 0.015, TYPES, NONE),
        ("test_pool_trim_under_pressure", 7.8, NONE, NONE),
        ("test_prefetch", 0.25, SIZES, NONE),
        ("test_set_default_pool", 0.03, NONE, NONE),
        ("test_virtual_address_reserve", 0.12, SIZES, NONE),
    ]),
    ("examplegpu.memory.tests.test_stream", &[
        ("test_event_timing", 0.18, NONE, NONE),
        ("test_stream_callback_order", 0.9, NONE, NONE),
        ("test_graph_capture_replay", 1.7, NONE, NONE),
        ("test_async_copy", 0.11, SIZES, MEMORY),
        ("test_green_context", 0.5, NONE, NONE),
    ]),
    ("examplegpu.kernels.tests.test_linear_algebra", &[
        ("test_compile_all_kernels", 24.0, NONE, NONE),
        ("test_gemm", 0.85, TYPES, SHAPES),
        ("test_gemm_split_k", 1.1, TYPES, SHAPES),
        ("test_gemm_fp8", 0.9, SHAPES, NONE),
        ("test_transpose", 0.14, TYPES, SHAPES),
        ("test_cholesky", 1.9, SHAPES, NONE),
    ]),
    ("examplegpu.kernels.tests.test_reductions", &[
        ("test_reduce", 0.07, TYPES, OPERATORS),
        ("test_scan", 0.1, TYPES, OPERATORS),
        ("test_softmax", 0.22, TYPES, SHAPES),
        ("test_layer_norm", 0.6, TYPES, NONE),
        ("test_sort_segmented", 6.5, NONE, NONE),
        ("test_histogram_overflow", 0.3, NONE, NONE),
    ]),
    ("examplegpu.kernels.tests.test_signal", &[
        ("test_fft", 0.4, TYPES, SHAPES),
        ("test_fft_plan_cache", 3.4, NONE, NONE),
        ("test_halo_exchange", 0.7, SHAPES, NONE),
        ("test_convolve", 0.5, TYPES, NONE),
    ]),
    ("examplegpu.interop.tests.test_exchange", &[
        ("test_array_interface", 0.02, TYPES, MEMORY),
        ("test_dlpack_export", 0.06, TYPES, NONE),
        ("test_pickle_round_trip", 0.08, MEMORY, NONE),
        ("test_version_string", 0.01, NONE, NONE),
        ("test_dll_search_path", 0.01, NONE, NONE),
        ("test_fork_safety", 0.4, NONE, NONE),
    ]),
];

#[rustfmt::skip]
const MPI: &[(&str, &[Function])] = &[
    ("examplegpu.collectives.tests.test_collectives", &[
        ("test_allreduce", 0.5, TYPES, OPERATORS),
        ("test_broadcast", 0.3, SIZES, NONE),
        ("test_alltoall", 1.2, SIZES, NONE),
        ("test_scatter_remainder", 0.2, NONE, NONE),
        ("test_root_gathers", 0.4, NONE, NONE),
        ("test_two_nodes", 3.0, NONE, NONE),
    ]),
];

#[rustfmt::skip]
const CPP: &[(&str, &[Function])] = &[
    ("RingBuffer", &[
        ("PushPop", 0.03, NONE, NONE),
        ("WrapsAround", 0.05, NONE, NONE),
        ("PeekLast", 0.02, NONE, NONE),
        ("FillLarge", 5.5, NONE, NONE),
    ]),
    ("Worker", &[
        ("Progress", 0.4, NONE, NONE),
        ("CancelRequest", 0.25, NONE, NONE),
        ("Completions", 1.3, NONE, NONE),
        ("Reconnect", 2.0, NONE, NONE),
        ("Shutdown", 0.15, NONE, NONE),
    ]),
    ("Arena", &[
        ("Coalesces", 0.08, NONE, NONE),
        ("SplitsBlocks", 0.06, NONE, NONE),
        ("ChunkBytes", 0.02, NONE, NONE),
        ("Fragmentation", 2.6, NONE, NONE),
    ]),
];

#[derive(Debug, Clone)]
pub(crate) struct Test {
    pub class: &'static str,
    pub function: &'static str,
    pub name: String,
    pub seconds: f64,
}

impl Test {
    pub fn file(&self) -> String {
        match self.class.contains('.') {
            true => format!("{}.py", self.class.replace('.', "/")),
            false => format!("cpp/tests/{}_test.cpp", self.class.to_lowercase()),
        }
    }

    /// Made up from the function's name, so that it never moves.
    pub fn line(&self) -> usize {
        20 + self.function.bytes().map(usize::from).sum::<usize>() % 300
    }

    pub fn location(&self) -> String {
        format!("{}:{}", self.file(), self.line())
    }
}

/// In the order of the source.
pub(crate) fn tests(setup: Setup) -> Vec<Test> {
    let classes = match setup {
        Setup::Mpi => MPI,
        Setup::Cpp | Setup::Asan => CPP,
        _ => PYTHON,
    };
    let mut tests = Vec::new();
    for &(class, functions) in classes {
        for &(function, seconds, first, second) in functions {
            let names: Vec<_> = match (first, second) {
                ([], _) => vec![function.into()],
                (_, []) => first.iter().map(|one| format!("{function}[{one}]")).collect(),
                _ => first
                    .iter()
                    .flat_map(|one| second.iter().map(move |two| format!("{function}[{one}-{two}]")))
                    .collect(),
            };
            let count = names.len() as f64;
            let test =
                |(index, name)| Test { class, function, name, seconds: seconds * (0.5 + (index as f64 + 0.5) / count) };
            tests.extend(names.into_iter().enumerate().map(test));
        }
    }
    tests
}
