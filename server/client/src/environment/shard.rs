//! One part of a divided suite.

use std::fmt;
use std::str::FromStr;

/// Written as `2/4`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shard {
    /// From 1, up to `count`.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// More than any CI system starts for one job.
    pub const MAX_COUNT: usize = 10_000;

    pub fn new(number: usize, count: usize) -> Option<Self> {
        ((1..=count).contains(&number) && count <= Self::MAX_COUNT).then_some(Self { number, count })
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (number, count) = text.split_once('/')?;
            Self::new(number.trim().parse().ok()?, count.trim().parse().ok()?)
        };
        read().ok_or_else(|| format!("write a shard like 2/4, counting from 1, of at most {}", Self::MAX_COUNT))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}
