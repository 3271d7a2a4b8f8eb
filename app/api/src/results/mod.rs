//! Wire types: results.
