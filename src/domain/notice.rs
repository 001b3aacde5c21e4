//! What needs a person now, and the rules for when it does.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::Serialize;
use strum::AsRefStr;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{CategoryId, Hash, ProductId, RecipeId, Time};

/// How long something that happened once, such as a mass change, stays a notice.
pub const SHOWN_FOR: TimeDelta = TimeDelta::days(7);
/// How many of a metric's last days with signals show what is usual for it.
pub const USUAL_DAYS: usize = 30;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Notice {
    /// It is the same whenever the same cause arises.
    pub id: String,
    pub kind: NoticeKind,
    pub text: String,
    pub since: DateTime<Utc>,
    #[schema(required)]
    pub category: Option<CategoryId>,
    #[schema(required)]
    pub plan: Option<Uuid>,
    #[schema(required)]
    pub recipe: Option<RecipeId>,
    #[schema(required)]
    pub product: Option<ProductId>,
    /// The change to undo.
    #[schema(required)]
    pub change: Option<Uuid>,
    /// The categories that it tells of besides `category`. With neither, it is about the whole shop.
    #[serde(skip)]
    pub others: Vec<CategoryId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NoticeKind {
    PlanFailed,
    StepSkipped,
    PinUndelivered,
    RuleFailing,
    MetricSilent,
    MassChange,
    SyncFailing,
    ApprovalWaiting,
    ClockAhead,
}

impl Notice {
    /// `subject` tells it from the others of its kind.
    pub fn new(kind: NoticeKind, subject: impl Serialize, since: Time, text: String) -> Self {
        let id = hex::encode(&Hash::of(serde_json::json!([kind, subject]).to_string()).0[..12]);
        Self {
            id,
            kind,
            text,
            since,
            category: None,
            plan: None,
            recipe: None,
            product: None,
            change: None,
            others: vec![],
        }
    }

    pub fn categories(&self) -> impl Iterator<Item = &CategoryId> {
        self.category.iter().chain(&self.others)
    }
}

/// Whether a metric has been without signals for three times as long as its usual longer gaps. `days` are its last
/// days with signals, newest first.
pub fn is_silent(days: &[NaiveDate], today: NaiveDate) -> bool {
    let mut gaps = Vec::from_iter(days.windows(2).map(|pair| (pair[0] - pair[1]).num_days()));
    gaps.sort_unstable();
    // The longest tenth is left out, so that one earlier outage does not hide the next. A single day counts as weekly.
    let usual = gaps.get(gaps.len().saturating_sub(1) * 9 / 10).copied().unwrap_or(7);
    days.first().is_none_or(|last| (today - *last).num_days() > 3 * usual)
}

/// Makes a text safe for Slack and Mattermost, so that a name in it cannot mention anyone or become a link.
pub fn for_chat(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    // A space of no width parts what would be markup, and does not show.
    let parted =
        escaped.replace('@', "@\u{200b}").replace("](", "]\u{200b}(").replace("://", ":\u{200b}//");
    parted.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_metric_is_silent_by_its_own_rhythm() {
        let today = NaiveDate::from_ymd_opt(2027, 3, 1).unwrap();
        let silent = |days_ago: &[i64]| {
            is_silent(
                &Vec::from_iter(days_ago.iter().map(|it| today - TimeDelta::days(*it))),
                today,
            )
        };
        let daily_until = |last: i64| Vec::from_iter(last..last + 30);
        assert!(!silent(&daily_until(3)) && silent(&daily_until(4)));
        assert!(!silent(&[20, 27, 34, 41]) && silent(&[22, 29, 36, 43]));
        assert!(silent(&Vec::from_iter((4..19).chain(90..105))));
        assert!(silent(&[]) && silent(&[35]) && !silent(&[5]) && !silent(&[-1]));
    }

    #[test]
    fn names_stay_text_in_a_chat() {
        let text =
            for_chat("<!channel> @all [x](https://e.example) &\n# y").replace('\u{200b}', "·");
        assert_eq!(text, "&lt;!channel&gt; @·all [x]·(https:·//e.example) &amp; # y");
    }
}
