//! Remembers which reports each split was computed from, so that a late or retried shard computes the same one.

use serde::{Deserialize, Serialize};
use testledger_model::ReportId;
use testledger_store::Document;

/// Keys and report ids together. Beyond it, the oldest pins are forgotten.
const MAX_ENTRIES: usize = 50_000;
/// So that forgetting the oldest pin never takes recent keys with it.
const MAX_KEYS_A_PIN: usize = 100;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pins {
    /// Least recently extended first.
    pins: Vec<Pin>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Pin {
    /// Hashes of a lane and a key.
    keys: Vec<u64>,
    reports: Vec<ReportId>,
}

impl Document for Pins {
    const NAME: &str = "pins";
}

impl Pins {
    pub fn get(&self, key: u64) -> Option<&[ReportId]> {
        self.pins.iter().rev().find(|pin| pin.keys.contains(&key)).map(|pin| &pin.reports[..])
    }

    /// The reports of `key`, which are `reports` unless another shard came first.
    pub fn pin(&mut self, key: u64, reports: Vec<ReportId>) -> Vec<ReportId> {
        if let Some(pinned) = self.get(key) {
            return pinned.to_vec();
        }
        let shared = self.pins.iter().position(|pin| pin.reports == reports && pin.keys.len() < MAX_KEYS_A_PIN);
        let mut keys = shared.map(|position| self.pins.remove(position).keys).unwrap_or_default();
        keys.push(key);
        self.pins.push(Pin { keys, reports: reports.clone() });

        let mut newer_entries = 0;
        let newest_first = self.pins.iter().rev().map(|pin| pin.keys.len() + pin.reports.len());
        let kept = newest_first.take_while(|entries| {
            newer_entries += entries;
            newer_entries - entries < MAX_ENTRIES
        });
        let forgotten = self.pins.len() - kept.count();
        self.pins.drain(..forgotten);
        reports
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_shard_decides() {
        let mut pins = Pins::default();
        assert_eq!(pins.pin(1, vec![ReportId(1)]), [ReportId(1)]);
        assert_eq!(pins.pin(1, vec![ReportId(2)]), [ReportId(1)]);
        assert_eq!(pins.pin(2, vec![ReportId(2)]), [ReportId(2)]);
    }

    #[test]
    fn only_the_oldest_pins_are_forgotten() {
        let mut pins = Pins::default();
        for key in 0..60 {
            pins.pin(key, vec![ReportId(key.cast_signed()); MAX_ENTRIES / 50 - 1]);
        }
        assert_eq!((pins.get(9).is_some(), pins.get(10).is_some(), pins.get(59).is_some()), (false, true, true));
    }
}
