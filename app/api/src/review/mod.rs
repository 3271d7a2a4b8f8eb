//! Wire types: review.
