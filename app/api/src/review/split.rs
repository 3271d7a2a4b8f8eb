//! The recorded times by which a suite is divided into shards.

use testledger_model::{Lane, Test};

wire! {
    pub struct PinRequest {
        pub lane: Lane,
        /// Any text that all the shards share, such as their run's key. Its first use fixes the answer.
        pub key: String,
    }

    /// The same for every request with one lane and key, whatever is uploaded meanwhile.
    pub struct PinnedTimes {
        /// The runs that the times are from.
        pub runs: usize,
        /// Sorted by id.
        pub tests: Vec<TimedTest>,
    }

    pub struct TimedTest {
        #[serde(flatten)]
        pub test: Test,
        /// The median over those runs, of its slowest rank.
        pub seconds: f64,
    }
}
