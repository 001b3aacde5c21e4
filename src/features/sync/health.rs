use std::collections::{BTreeMap, HashMap};

use chrono::Utc;
use serde::{Deserialize, Serialize};
use strum::AsRefStr;
use utoipa::ToSchema;

use crate::{
    domain::{Platform, Time},
    error::Result,
    store::{self, Writer, failures},
};

/// The job name under which failing stages are stored in `job_failures`.
pub const FAILURE_JOB: &str = "pull";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Connection,
    Products,
    Collections,
    Orders,
}

/// How one part of syncing last went.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct SyncHealth {
    /// When it last succeeded.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub synced_at: Option<Time>,
    /// Why it has failed since, with the cure.
    #[schema(required)]
    pub error: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PullHealth {
    synced: BTreeMap<Stage, Time>,
    /// The error of each failing stage. These are stored in `job_failures`, not with the pull's state.
    #[serde(skip)]
    pub(super) errors: HashMap<String, String>,
    #[serde(skip)]
    tried: Vec<Stage>,
    /// Names the gauge.
    #[serde(skip)]
    pub(super) platform: Platform,
}

impl PullHealth {
    pub fn of(&self, stage: Stage) -> SyncHealth {
        let error = self.errors.get(stage.as_ref()).cloned();
        SyncHealth { synced_at: self.synced.get(&stage).copied(), error }
    }

    /// Records a stage's result. An error is logged only when it is new, not at every retry.
    pub(super) fn record<T>(&mut self, stage: Stage, result: Result<T>) -> Option<T> {
        let (part, before) = (stage.as_ref(), self.errors.remove(stage.as_ref()));
        match result.as_ref().map_err(ToString::to_string) {
            Ok(_) => drop(self.synced.insert(stage, Utc::now())),
            Err(error) => {
                if before.as_ref() != Some(&error) {
                    tracing::warn!(part, error, "syncing with the shop failed");
                }
                self.errors.insert(part.into(), error);
            }
        }
        metrics::gauge!(format!("endcap_{}_up", self.platform.source().as_ref()), "part" => part.to_owned())
            .set(u8::from(result.is_ok()));
        self.tried.push(stage);
        result.ok()
    }

    pub(super) async fn save_failures(&self, db: &Writer) -> store::Result<()> {
        for stage in self.tried.iter().map(Stage::as_ref) {
            match self.errors.get(stage) {
                Some(error) => {
                    failures::record(db, FAILURE_JOB, stage, error, None, Utc::now()).await?
                }
                None => failures::clear(db, FAILURE_JOB, Some(stage)).await?,
            }
        }
        Ok(())
    }
}
