//! A generated history of an imaginary GPU library.
