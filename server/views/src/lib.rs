//! The answer behind each list and page, from the store and the statistics.
