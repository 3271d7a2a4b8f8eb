//! The statistics behind testledger's verdicts, as pure functions.
