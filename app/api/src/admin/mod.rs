//! Wire types: admin.
