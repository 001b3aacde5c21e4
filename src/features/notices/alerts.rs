//! Tells a chat of each new notice, once.
//!
//! Every instance compares the notices with those that are on record, and writes only if they differ. A job
//! then sends each that is due, so one instance has it, and a failure is retried like any other.

use std::collections::HashSet;

use chrono::TimeDelta;
use serde_json::json;

use super::Notices;
use crate::{
    domain::notice::for_chat,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    scheduler::DueQuery,
    store::{alerts, categories},
};

/// A cause that comes back within this time is not told again.
const FLICKER: TimeDelta = TimeDelta::days(1);

impl Notices {
    pub const ALERTS_DUE: DueQuery = alerts::DUE;

    pub fn has_chat(&self) -> bool {
        self.chat.is_some()
    }

    pub async fn queue_alerts(&self) -> Result<()> {
        let db = self.reads.get().await?;
        let (notices, on_record) = (self.undismissed(&db).await?, alerts::present(&db).await?);
        drop(db);
        if on_record == HashSet::from_iter(notices.iter().map(|notice| notice.id.clone())) {
            return Ok(());
        }
        let write = async |tx: &mut Transaction| {
            let now = self.clock.read(categories::now(tx).await?);
            Ok(alerts::save(tx, &notices, now, now - FLICKER).await?)
        };
        self.engine.write(&WriteContext::system("alerts"), Locks::None, write).await
    }

    pub async fn send_alert(&self, id: &str) -> Result<()> {
        let text = alerts::unsent_text(&self.reads.get().await?, id).await?;
        let Some((chat, text)) = self.chat.as_ref().zip(text) else { return Ok(()) };
        chat.post(json!({"text": for_chat(&text)}).to_string(), []).await?;
        let write = async |tx: &mut Transaction| Ok(alerts::mark_sent(tx, id).await?);
        self.engine.write(&WriteContext::system("alerts"), Locks::None, write).await
    }
}
