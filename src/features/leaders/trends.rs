use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Leaders, standings::Leader};
pub use crate::store::trends::TrendsRequest;
use crate::{
    domain::leaders::{Figure, Ranked, trend},
    error::Result,
    features::paging::Paging,
    store::{categories, trends},
};

#[derive(Serialize, ToSchema)]
pub struct Trends {
    /// The period's first day; null for all time.
    #[schema(required)]
    from: Option<NaiveDate>,
    /// Its last day.
    #[schema(required)]
    to: Option<NaiveDate>,
    /// `previous` counts up to this time; null if it is of the whole period before.
    #[schema(required)]
    previous_until: Option<DateTime<Utc>>,
    items: Vec<Trend>,
    #[schema(required)]
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Trend {
    #[serde(flatten)]
    leader: Leader,
    deleted: bool,
    /// Whether it has a positive `total`, and had no signal in the period before.
    new: bool,
}

impl Trend {
    fn new((ranked, deleted): (Ranked, bool)) -> Self {
        let total = ranked.figures.get(Figure::Total).and_then(|it| it.parse::<f64>().ok());
        let new = ranked.figures.get(Figure::Previous).is_none() && total > Some(0.0);
        Self { leader: Leader::new(ranked, false), deleted, new }
    }
}

impl Leaders {
    pub async fn trends(
        &self,
        request: &TrendsRequest,
        date: Option<NaiveDate>,
        paging: &Paging,
    ) -> Result<Trends> {
        let offset = paging.decode_cursor::<u32>()?.unwrap_or(0) as usize;
        if let Some(id) = &request.category {
            self.mirror.locate(id, None).await?;
        }
        let db = self.reads.snapshot().await?;
        let (stamp, now) =
            (self.stamp_in(&db, &request.metric).await?, categories::now(&db).await?);
        let date = date.unwrap_or(stamp.today);
        let like = trend::comparable_period(request.span, date, now, stamp.zone);
        let found =
            trends::ranked(&db, request, date, like.as_ref(), offset, paging.fetch()).await?;
        let page = paging.page(found, |_| offset + paging.limit).map(Trend::new);
        let days = request.span.days(date);
        Ok(Trends {
            from: days.as_ref().map(|days| days.start),
            to: days.and_then(|days| days.end.pred_opt()),
            previous_until: like.map(|like| like.hours.end),
            items: page.items,
            next: page.next,
        })
    }
}
