//! The wire types of testledger's HTTP interface.
