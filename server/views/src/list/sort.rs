//! Orders rows by a number, a time or a text.

use std::cmp::Ordering;

use testledger_model::Time;

pub(crate) enum SortKey {
    Number(f64),
    /// Compared byte by byte.
    Text(String),
    /// Last in either direction.
    Unknown,
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for SortKey {
            fn from(number: $number) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}
from_numbers!(f64, f32, i64, u64, u32, u8, usize);

impl From<Time> for SortKey {
    fn from(time: Time) -> Self {
        time.timestamp_micros().into()
    }
}

impl From<&str> for SortKey {
    fn from(text: &str) -> Self {
        Self::Text(reading_order(text))
    }
}

/// Sorts texts in any letter case, and with the numbers in them by their size: `run-80` comes before `run-100`.
pub(crate) fn reading_order(text: &str) -> String {
    let mut key = String::with_capacity(2 * text.len());
    let mut rest = text;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, from_number) = rest.split_at(start);
        rest = from_number.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number = from_number[..from_number.len() - rest.len()].trim_start_matches('0');
        key += before;
        // Its length goes first, in three digits, so that a longer number sorts later.
        key.extend([100, 10, 1].map(|place| char::from(b'0' + (number.len().min(999) / place % 10) as u8)));
        key += number;
    }
    (key + rest).to_lowercase()
}

impl From<String> for SortKey {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl<T: Into<Self>> From<Option<T>> for SortKey {
    fn from(known: Option<T>) -> Self {
        known.map_or(Self::Unknown, Into::into)
    }
}

/// Stable in both directions.
pub(super) fn by_key<Row>(rows: &mut Vec<&Row>, key: impl Fn(&Row) -> SortKey, descending: bool) {
    let directed = |order: Ordering| if descending { order.reverse() } else { order };
    let mut keyed: Vec<_> = rows.iter().map(|&row| (key(row), row)).collect();
    keyed.sort_by(|(left, _), (right, _)| match (left, right) {
        (SortKey::Number(left), SortKey::Number(right)) => directed(left.total_cmp(right)),
        (SortKey::Text(left), SortKey::Text(right)) => directed(left.cmp(right)),
        _ => matches!(left, SortKey::Unknown).cmp(&matches!(right, SortKey::Unknown)),
    });
    *rows = keyed.into_iter().map(|(_, row)| row).collect();
}
