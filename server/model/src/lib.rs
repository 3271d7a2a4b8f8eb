//! The words that every layer of testledger shares.
