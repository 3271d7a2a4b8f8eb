//! The testledger dashboard.
