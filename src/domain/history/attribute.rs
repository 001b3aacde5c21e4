//! One attribute of one product, such as its brand, through time.

use std::ops::Range;

use crate::domain::Time;

/// Each value, with the time at which it was set. The first also applies to all earlier times.
#[derive(Debug, Default)]
pub struct AttributeHistory(pub Vec<(Time, Option<String>)>);

impl AttributeHistory {
    pub fn at(&self, time: Time) -> Option<&str> {
        let set = self.0.partition_point(|(since, _)| *since <= time);
        self.0.get(set.saturating_sub(1))?.1.as_deref()
    }

    /// Cuts a span wherever the value changed.
    pub fn split(&self, span: Range<Time>) -> impl Iterator<Item = (Range<Time>, Option<&str>)> {
        let mut start = span.start;
        let later = self.0.iter().skip(1).map(|(since, _)| *since);
        let cuts = later.filter(move |cut| span.start < *cut && *cut < span.end);
        cuts.chain([span.end]).map(move |end| {
            let part = std::mem::replace(&mut start, end)..end;
            let value = self.at(part.start);
            (part, value)
        })
    }
}

/// Normalizes a value such as a brand for comparison, since people type them with varying case and spaces.
pub fn folded(value: &str) -> String {
    value.trim().to_lowercase()
}
