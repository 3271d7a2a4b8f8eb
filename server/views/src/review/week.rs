//! An ISO week: Monday to Sunday, in UTC.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, Weekday};
use testledger_model::{InvalidText, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Week {
    pub(super) monday: NaiveDate,
}

impl Week {
    pub fn of(time: Time) -> Self {
        Self { monday: time.date_naive().week(Weekday::Mon).first_day() }
    }

    #[must_use]
    pub fn plus(self, weeks: i64) -> Self {
        Self { monday: self.monday + TimeDelta::weeks(weeks) }
    }

    pub fn start(self) -> Time {
        self.monday.and_time(NaiveTime::MIN).and_utc()
    }

    /// Its last moment.
    pub(super) fn end(self) -> Time {
        self.plus(1).start() - TimeDelta::nanoseconds(1)
    }
}

impl FromStr for Week {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let monday = text.trim().split_once(['W', 'w']).and_then(|(year, week)| {
            let year = year.trim_end_matches('-').parse().ok().filter(|year| (1000..=9999).contains(year))?;
            NaiveDate::from_isoywd_opt(year, week.parse().ok()?, Weekday::Mon)
        });
        monday.map(|monday| Self { monday }).ok_or_else(|| {
            InvalidText(format!("{text:?} is not an ISO week: write the year and the week's number, as in 2026-W33"))
        })
    }
}

impl fmt::Display for Week {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let week = self.monday.iso_week();
        write!(formatter, "{}-W{:02}", week.year(), week.week())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_belongs_to_the_year_of_its_thursday() {
        let week = Week::of("2027-01-03T23:59:59Z".parse().unwrap());
        assert_eq!([week, week.plus(1)].map(|week| week.to_string()), ["2026-W53", "2027-W01"]);
        assert_eq!("2026w53".parse(), Ok(week));
    }

    #[test]
    fn a_week_that_does_not_exist_is_refused() {
        for text in ["2025-W53", "2026-W0", "2026-33", "W33", "262142-W01", ""] {
            assert!(text.parse::<Week>().is_err(), "{text}");
        }
    }
}
