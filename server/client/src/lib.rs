//! The commands that talk to a testledger server.
