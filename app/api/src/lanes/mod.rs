//! Wire types: lanes.
