//! What each lane finds, costs and leaves out.

pub mod compare;
pub mod cost;
pub mod findings;
pub mod health;
pub mod ranks;

/// The middle value, or the mean of the two in the middle.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len().checked_sub(1)? / 2)? + values[values.len() / 2]) / 2.0)
}
