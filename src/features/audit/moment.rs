use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::Audit;
use crate::{
    domain::{CategoryId, Change, Settings, Version},
    error::Result,
    mirror::view::{Point, View},
    store::{changes, reports},
};

/// Changes that only respace are passed over.
#[derive(Debug, Serialize, ToSchema)]
pub struct Moment {
    pub version: Version,
    /// Null before the category was created.
    #[schema(required)]
    pub settings: Option<Settings>,
    /// The change that left the category like this.
    #[schema(required)]
    pub current: Option<Milestone>,
    #[schema(required)]
    pub previous: Option<Milestone>,
    #[schema(required)]
    pub next: Option<Milestone>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Milestone {
    pub change: Uuid,
    pub version: Version,
    pub at: DateTime<Utc>,
}

impl From<Change> for Milestone {
    fn from(Change { cause, version, at, .. }: Change) -> Self {
        Self { change: cause.id, version, at }
    }
}

impl Audit {
    /// Without a `point`, describes the latest version, even of a deleted category.
    pub async fn moment(&self, id: &CategoryId, point: Option<Point>) -> Result<Moment> {
        let db = self.reads.get().await?;
        let view = View::of(&db, id, point.or(Some(Point::Version(Version(0))))).await?;
        let version = if point.is_some() { view.version } else { view.category.version };
        let mut around = reports::around(&db, id, version).await?;
        Ok(Moment {
            version,
            settings: changes::settings_at(&db, id, version).await?,
            next: around.pop_if(|change| change.version > version).map(Milestone::from),
            current: around.pop().map(Milestone::from),
            previous: around.pop().map(Milestone::from),
        })
    }
}
