//! The demo shop's finished test: reduced products first, in three categories, for two weeks.

use std::ops::Range;

use chrono::TimeDelta;
use serde_json::json;
use uuid::Uuid;

use super::seed::{MERCHANDISERS, act_as, request};
use crate::{
    auth::Rights,
    domain::{CategoryId, Time},
    error::Result,
    services::Services,
};

/// The days since the shop opened on which it starts and ends.
const DAYS: Range<i32> = 16..30;
const PERIOD: TimeDelta = TimeDelta::hours(6);
/// A running test is looked at four times in a period.
const STEP: TimeDelta = TimeDelta::minutes(90);

pub struct DemoTest {
    id: Uuid,
    span: Range<Time>,
    next: Time,
}

impl DemoTest {
    pub async fn schedule(
        services: &Services,
        categories: &[&CategoryId],
        opening: Time,
    ) -> Result<Self> {
        let [start, end] = [DAYS.start, DAYS.end].map(|day| opening + TimeDelta::days(1) * day);
        let plan = json!({
            "name": "Reduced products first", "categories": categories, "starts_at": start, "ends_at": end,
            "ops": [{"op": "move", "where": {"field": "tags", "is": "sale"}, "to": "top"}],
            "test": {"period_seconds": PERIOD.num_seconds(), "metric": "sales"},
        });
        let context = act_as(services, MERCHANDISERS[1], opening);
        let plan = services.campaigns.create_plan(&context, request(plan)).await?;
        Ok(Self { id: plan.id, span: start..end, next: start })
    }

    /// Does what the jobs would have done up to a time.
    pub async fn run_until(&mut self, services: &Services, time: Time) -> Result<()> {
        while self.next <= time.min(self.span.end) {
            services.clock.set(Some(self.next));
            if [self.span.start, self.span.end].contains(&self.next) {
                services.campaigns.take_due_step(self.id).await?;
            } else {
                services.campaigns.advance_test(self.id).await?;
            }
            self.next += STEP;
        }
        Ok(())
    }

    /// The spans in which it was on.
    pub async fn times_on(&self, services: &Services) -> Result<Vec<Range<Time>>> {
        let periods =
            services.campaigns.result(&Rights::ALL, self.id, Default::default()).await?.periods;
        Ok(periods.iter().filter(|it| it.on).map(|it| it.from..it.to).collect())
    }
}
