//! What a test can find, and what it found. It is worked out when asked, so sales that arrive late still count.

use std::{collections::BTreeSet, ops::Range};

use chrono::{DateTime, Offset, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{Campaigns, experiments::schedule_of};
use crate::{
    auth::Rights,
    domain::{
        MetricId, ProductId, Time,
        experiment::{
            Experiment, Schedule,
            rhythm::{PAST_HOURS, Rhythm},
            statistics::{Estimate, Measure, Pair},
        },
        plan::{Plan, PlanStatus},
    },
    error::Result,
    refusal::refuse,
    store::{
        Db, categories,
        experiments::{self, Period},
        metrics,
    },
};

const HOUR: TimeDelta = TimeDelta::hours(1);

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ResultQuery {
    /// In place of the test's own.
    #[param(value_type = Option<String>)]
    pub metric: Option<MetricId>,
    /// This and the next two try other settings on a plan that has not started, which need not be a test yet.
    #[param(minimum = 1)]
    pub period_seconds: Option<u32>,
    pub starts_at: Option<DateTime<Utc>>,
    pub ends_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Running,
    Better,
    Worse,
    Unclear,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TestResult {
    pub metric: MetricId,
    /// Null until it starts.
    #[schema(required)]
    pub verdict: Option<Verdict>,
    /// 0.05 is 5% more. Null until the end, and if there is nothing to compare with.
    #[schema(required)]
    pub lift: Option<f64>,
    /// With `high`, the lift's 95% interval. An end that the sales do not bound is null.
    #[schema(required)]
    pub low: Option<f64>,
    #[schema(required)]
    pub high: Option<f64>,
    /// The least lift that it finds four times in five, going by the four weeks before it. Null if those sold too little.
    #[schema(required)]
    pub detectable: Option<f64>,
    /// How many periods it has in all.
    pub planned: usize,
    /// How many have passed and do not count, as their order or their partner's was not really served.
    pub left_out: usize,
    /// Those of the pairs that have passed and count, oldest first.
    pub periods: Vec<TestPeriod>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TestPeriod {
    /// A little after shoppers had its order.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    pub on: bool,
    /// Of every product that was in one of the categories at any time of the test.
    pub total: f64,
}

impl Campaigns {
    /// It sums the sales of all the plan's categories, so it is only for those who have them all.
    pub async fn result(
        &self,
        rights: &Rights,
        id: Uuid,
        query: ResultQuery,
    ) -> Result<TestResult> {
        let plan = self.plan(rights, id).await?;
        rights.check_categories(&plan.reach.categories)?;
        let db = self.reads.snapshot().await?;
        let now = self.clock.read(categories::now(&db).await?);
        let (metric, schedule) = settings(&plan, query, now)?;
        check_metric(&db, &plan, &metric).await?;
        let span = schedule.start.min(now)..plan.ends_at.unwrap_or(now);
        let products = experiments::members_during(&db, &plan.reach.categories, &span).await?;
        let rhythm = self.rhythm_before(&db, (&metric, &products), span.start).await?;

        let (spans, passed) = counted_spans(&schedule, &experiments::periods(&db, id).await?);
        let times = Vec::from_iter(spans.iter().flat_map(|(span, _)| [span.start, span.end]));
        let sales = experiments::sales_between(&db, &metric, &products, &times).await?;
        let period = |((span, on), total): ((Range<Time>, bool), f64)| TestPeriod {
            from: span.start,
            to: span.end,
            on,
            total,
        };
        let periods = Vec::from_iter(
            spans.into_iter().zip(sales.iter().step_by(2).map(|it| it.total)).map(period),
        );

        // Looking at the lift on the way, and stopping when it pleases, would find far too many.
        let is_over = plan.status == PlanStatus::Ended;
        let estimate = is_over.then(|| Estimate::of(&self.pairs(&periods, &rhythm))).flatten();
        let verdict = match estimate {
            _ if !is_over => Verdict::Running,
            Some(it) if it.low > 0.0 => Verdict::Better,
            Some(it) if it.high < 0.0 => Verdict::Worse,
            _ => Verdict::Unclear,
        };
        let figure = |of: fn(Estimate) -> f64| estimate.map(of).filter(|it| it.is_finite());
        let [period, counted] = [schedule.period, schedule.period - schedule.washout()].map(hours);
        Ok(TestResult {
            metric,
            verdict: plan.status.has_started().then_some(verdict),
            lift: figure(|it| it.lift),
            low: figure(|it| it.low),
            high: figure(|it| it.high),
            detectable: rhythm.detectable(
                self.local_hour(schedule.start),
                period,
                counted,
                schedule.periods / 2,
            ),
            planned: schedule.periods,
            left_out: passed - periods.len(),
            periods,
        })
    }

    async fn rhythm_before(
        &self,
        db: &Db,
        (metric, products): (&MetricId, &[ProductId]),
        time: Time,
    ) -> Result<Rhythm> {
        let into_the_hour = (self.local_hour(time).rem_euclid(1.0) * 3_600.0).round();
        let last =
            Time::from_timestamp_secs(time.timestamp() - into_the_hour as i64).unwrap_or(time);
        let times =
            Vec::from_iter((0..=PAST_HOURS as i32).rev().map(|before| last - HOUR * before));
        let sales = experiments::sales_between(db, metric, products, &times).await?;
        Ok(Rhythm::of(
            times.iter().map(|start| self.local_hour(*start).round() as i64).zip(sales).collect(),
        ))
    }

    fn pairs(&self, periods: &[TestPeriod], rhythm: &Rhythm) -> Vec<Pair> {
        let measure = |&TestPeriod { from, to, total, .. }: &TestPeriod| Measure {
            total,
            usual: rhythm.usual(self.local_hour(from), hours(to - from)),
        };
        let pair = |[first, second]: &[TestPeriod; 2]| match first.on {
            true => Pair { on: measure(first), off: measure(second) },
            false => Pair { on: measure(second), off: measure(first) },
        };
        periods.as_chunks().0.iter().map(pair).collect()
    }

    /// Hours since 1970 on the shop's clock, to the second.
    fn local_hour(&self, time: Time) -> f64 {
        let offset = self.clock.local(time).offset().fix().local_minus_utc();
        (time.timestamp() + i64::from(offset)) as f64 / 3_600.0
    }
}

fn hours(time: TimeDelta) -> f64 {
    time.as_seconds_f64() / 3_600.0
}

/// The test's own metric, and those of orders, may still be waiting for their first signal.
async fn check_metric(db: &Db, plan: &Plan, metric: &MetricId) -> Result<()> {
    let mut known = BTreeSet::from([MetricId::sales(), MetricId::revenue()]);
    known.extend(plan.test.iter().map(|test| test.metric.clone()));
    known.extend(metrics::all(db).await?.into_iter().map(|it| it.id));
    if !known.contains(metric) {
        let known = Vec::from_iter(known.iter().map(MetricId::to_string)).join(", ");
        refuse!(InvalidInput { field: "metric" } => "there is no metric {metric:?}; choose one of {known}");
    }
    Ok(())
}

fn settings(plan: &Plan, query: ResultQuery, now: Time) -> Result<(MetricId, Schedule)> {
    let ResultQuery { metric, period_seconds, starts_at, ends_at } = query;
    let (own, is_trying) =
        (plan.test.as_ref(), period_seconds.is_some() || starts_at.or(ends_at).is_some());
    if is_trying && plan.status.has_started() {
        refuse!(PlanStarted, "plan {:?} has started, so its result takes only `metric`", plan.name);
    }
    let Some(period_seconds) = period_seconds.or(own.map(|it| it.period_seconds)) else {
        refuse!(Conflict::NotATest => "plan {:?} has no `test`, and so no result", plan.name)
    };
    let metric = metric.or(own.map(|it| it.metric.clone())).unwrap_or_else(MetricId::revenue);
    let test = Experiment { period_seconds, metric };
    let start = starts_at.or(plan.starts_at).unwrap_or(now);
    let schedule = match schedule_of(plan).filter(|_| !is_trying) {
        Some(schedule) => schedule,
        None => test.checked_schedule(start, ends_at.or(plan.ends_at))?,
    };
    Ok((test.metric, schedule))
}

/// Returns the span of each period whose whole pair counts, with whether it was on, and how many periods have passed.
fn counted_spans(schedule: &Schedule, periods: &[Period]) -> (Vec<(Range<Time>, bool)>, usize) {
    let open = periods.last().map_or(Some(0), |last| last.due_at.map(|_| last.number));
    let passed = open.map_or(schedule.periods, |open| schedule.periods.min(open / 2 * 2));
    let counted = |it: &Period| Some((schedule.counted(it.number, it.served_from?)?, it.is_on));
    let pairs =
        periods.chunk_by(|a, b| a.number / 2 == b.number / 2).filter_map(|pair| match pair {
            [first, second] if second.number < passed => Some([counted(first)?, counted(second)?]),
            _ => None,
        });
    (pairs.flatten().collect(), passed)
}
