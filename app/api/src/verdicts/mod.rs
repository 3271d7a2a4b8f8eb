//! Wire types: verdicts.
