//! Counts signals. This shares no lock, queue or connection with changes to an order.

use std::{collections::BTreeSet, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use validator::Validate;

use super::{Leaders, orders};
use crate::{
    domain::{
        MetricId, ProductId, Time,
        leaders::{Metric, signal::Signal},
    },
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::{Code, Refusal, refuse},
    store::{Db, Writer, categories, metrics, products, signals, skus},
    workload::Workload,
};

/// Limits concurrent batches, which would otherwise use up the memory budget for feeds' request bodies.
pub const MAX_AT_ONCE: usize = 64;
const MAX_BATCH: usize = 10_000;
const MAX_METRICS: usize = 100;
const FAULTS_IN_DETAIL: usize = 10;
/// How long a response waits for Redis to catch up, which applies backpressure to senders.
const REDIS_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignalBatch {
    /// Up to 10,000.
    // The signals are parsed one by one, so that a refusal can list every invalid one.
    #[schema(value_type = Vec<Signal>)]
    pub signals: Box<RawValue>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SignalReceipt {
    pub counted: usize,
    /// How many had an `id` that was counted before.
    pub duplicates: usize,
    /// With `skip_unknown`: those whose product is not in the catalog, or whose SKU is shared.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub skipped: Option<Vec<SignalError>>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SignalError {
    index: usize,
    id: Option<String>,
    /// As it was sent, where that is what is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    product: Option<ProductId>,
    code: Code,
    detail: String,
}

impl Leaders {
    pub async fn count_signals(
        &self,
        context: &WriteContext,
        batch: SignalBatch,
        skip_unknown: bool,
    ) -> Result<SignalReceipt> {
        let Ok(_permit) = self.batches.try_acquire() else {
            refuse!(TooManyRequests, "too many batches of signals are under way; try again shortly")
        };
        self.count_parsed(context, batch.parse()?, skip_unknown).await
    }

    /// Counts signals that Endcap has gathered itself, such as Shopify's orders.
    pub async fn count(
        &self,
        context: &WriteContext,
        signals: Vec<Signal>,
    ) -> Result<SignalReceipt> {
        self.count_parsed(context, signals.into_iter().map(Ok).collect(), false).await
    }

    async fn count_parsed(
        &self,
        context: &WriteContext,
        parsed: Vec<Result<Signal, SignalError>>,
        skip_unknown: bool,
    ) -> Result<SignalReceipt> {
        let published = Mutex::new(vec![]);
        let write = async |tx: &mut Transaction| {
            let (signals, faults) = checked(tx, parsed.clone()).await?;
            let (skipped, faults): (Vec<_>, Vec<_>) =
                faults.into_iter().partition(|fault| skip_unknown && fault.product.is_some());
            if !faults.is_empty() {
                return Err(refusal(&faults).into());
            }
            let sent = signals.len();
            let (counted, metrics) = self.save_signals(tx, signals).await?;
            *published.lock() = metrics;
            Ok(SignalReceipt {
                counted,
                duplicates: sent - counted,
                skipped: skip_unknown.then_some(skipped),
            })
        };
        let receipt =
            Workload::Signals.scope(self.engine.write(context, Locks::None, write)).await?;
        ::metrics::counter!("endcap_signals_total").increment(receipt.counted as u64);
        self.publish(published.into_inner()).await;
        Ok(receipt)
    }

    pub(super) async fn publish(&self, metrics: Vec<Metric>) {
        let repairs = self.mirror.publish_metrics(metrics);
        tokio::time::timeout(REDIS_TIMEOUT, join_all(repairs)).await.ok();
    }

    /// Returns the revision for their new signals, and all metrics.
    pub(super) async fn lock_metrics(
        &self,
        db: &Writer,
        named: &[MetricId],
    ) -> Result<(i64, Vec<Metric>)> {
        let revision = metrics::lock(db, named, self.timezone).await?;
        let all = metrics::all(db).await?;
        if all.len() > MAX_METRICS && all.iter().any(|metric| metric.stamp.revision == 0) {
            refuse!(
                LimitExceeded,
                "a shop has at most {MAX_METRICS} metrics; use those that exist"
            );
        }
        Ok((revision, all))
    }

    /// Returns how many were new, and the updated metrics that the signals name, for publishing.
    async fn save_signals(
        &self,
        db: &Writer,
        mut signals: Vec<Signal>,
    ) -> Result<(usize, Vec<Metric>)> {
        signals.sort_by(|a, b| a.id.cmp(&b.id));
        signals.dedup_by(|a, b| a.id == b.id);

        let named = metrics_of(&signals);
        let (revision, all) = self.lock_metrics(db, &named).await?;
        let new = signals::insert(db, &signals, revision).await?;
        signals.retain(|signal| new.contains(&signal.id));
        let superseded = orders::superseded(db, &signals, self.timezone, revision).await?;
        if !superseded.is_empty() {
            signals::append(db, &superseded, revision).await?;
            signals.extend(superseded);
        }
        add_to_totals(db, &signals, &all).await?;
        metrics::revise(db, &metrics_of(&signals), revision).await?;
        // Include the metrics of duplicates, as the instance that counted them may have died before publishing.
        let mut published = metrics::all(db).await?;
        published.retain(|metric| named.contains(&metric.id));
        Ok((new.len(), published))
    }

    /// Recounts the metrics whose totals are in another time zone than this instance's. All other code uses
    /// the zone stored with the metric, so instances and commands never disagree.
    pub async fn adopt_timezone(&self) -> Result<()> {
        let recount_one = async |tx: &mut Transaction| {
            tx.lift_timeouts().await?;
            let Some(metric) = metrics::claim_one_for_zone(tx, self.timezone).await? else {
                return Ok(false);
            };
            tracing::warn!(%metric, zone = %self.timezone, "recounting in a new time zone");
            signals::recount(tx, &metric, self.timezone).await?;
            Ok(true)
        };
        while self.engine.write(&WriteContext::system("signals"), Locks::None, recount_one).await? {
        }
        Ok(())
    }
}

impl SignalBatch {
    fn parse(&self) -> Result<Vec<Result<Signal, SignalError>>, Refusal> {
        let no_list = |_| Code::InvalidInput.because("`signals` must be a list");
        let count =
            serde_json::from_str::<Vec<IgnoredAny>>(self.signals.get()).map_err(no_list)?.len();
        if count > MAX_BATCH {
            refuse!(LimitExceeded, "`signals` takes at most {MAX_BATCH}, not {count}");
        }
        let items: Vec<&RawValue> = serde_json::from_str(self.signals.get()).map_err(no_list)?;
        Ok(items.into_iter().enumerate().map(|(index, item)| parse(index, item.get())).collect())
    }
}

fn parse(index: usize, json: &str) -> Result<Signal, SignalError> {
    #[derive(Deserialize)]
    struct WithId {
        id: String,
    }
    let reader = &mut serde_json::Deserializer::from_str(json);
    serde_path_to_error::deserialize(reader).map_err(|error| {
        let id = serde_json::from_str(json).ok().map(|WithId { id }| id);
        // Drop the line and column, which count from the start of the item and not of the body.
        let text = error.to_string();
        let detail = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).into();
        SignalError { index, id, product: None, code: Code::InvalidInput, detail }
    })
}

pub(super) async fn add_to_totals(
    db: &Writer,
    signals: &[Signal],
    metrics: &[Metric],
) -> Result<()> {
    let day = |signal: &Signal| {
        let metric = metrics.iter().find(|metric| metric.id == signal.metric)?;
        Some(signal.at?.with_timezone(&metric.stamp.zone).date_naive())
    };
    let days: Option<Vec<_>> = signals.iter().map(day).collect();
    Ok(signals::count(db, signals, &days.expect("each has a time and a metric")).await?)
}

/// Resolves SKUs and fills in missing times. Returns the valid signals, and what is wrong with the others.
async fn checked(
    db: &Db,
    parsed: Vec<Result<Signal, SignalError>>,
) -> Result<(Vec<Signal>, Vec<SignalError>)> {
    let named: Vec<_> = parsed.iter().flatten().map(|signal| &signal.product).collect();
    let (unknown, now) = (products::unknown(db, &named).await?, categories::now(db).await?);
    let skus: Vec<_> = unknown.iter().map(AsRef::as_ref).collect();
    let owners = if skus.is_empty() { Default::default() } else { skus::owners(db, &skus).await? };
    let (mut signals, mut faults) = (Vec::with_capacity(parsed.len()), Vec::new());
    for (index, signal) in parsed.into_iter().enumerate() {
        let signal = signal.and_then(|signal| {
            let at = signal.at.unwrap_or(now);
            let owners = owners.get(signal.product.as_ref()).map_or(&[][..], Vec::as_slice);
            let (code, detail) = if owners.is_empty() && unknown.contains(&signal.product) {
                (Code::UnknownProduct, format!("there is no product {:?}", signal.product))
            } else if let [first, second, ..] = owners {
                let sku = &signal.product;
                (
                    Code::SharedSku,
                    format!(
                        "the SKU {sku:?} is shared by {first:?}, {second:?}; send the product's id"
                    ),
                )
            } else if !Signal::times(now).contains(&at) {
                let detail = format!("at: {at:?} is more than a day in the future, or before 1970");
                (Code::InvalidInput, detail)
            } else {
                // Truncate to microseconds as Postgres does, so that a recount finds the same day.
                return Ok(Signal {
                    at: Time::from_timestamp_micros(at.timestamp_micros()),
                    product: owners.first().cloned().unwrap_or(signal.product),
                    ..signal
                });
            };
            let product = (code != Code::InvalidInput).then_some(signal.product);
            Err(SignalError { index, id: Some(signal.id.to_string()), product, code, detail })
        });
        match signal {
            Ok(signal) => signals.push(signal),
            Err(fault) => faults.push(fault),
        }
    }
    Ok((signals, faults))
}

fn refusal(faults: &[SignalError]) -> Refusal {
    let describe = |SignalError { index, id, detail, .. }: &SignalError| {
        let id = id.as_ref().map(|id| format!(" ({id:?})"));
        format!("signals[{index}]{}: {detail}", id.unwrap_or_default())
    };
    let mut named: Vec<_> = faults.iter().take(FAULTS_IN_DETAIL).map(describe).collect();
    if faults.len() > named.len() {
        named.push(format!("`items` has all {}", faults.len()));
    }
    let detail =
        format!("nothing was counted; mend these and send the batch again: {}", named.join("; "));
    faults[0].code.because(detail).with("items", faults)
}

fn metrics_of(signals: &[Signal]) -> Vec<MetricId> {
    let distinct: BTreeSet<_> = signals.iter().map(|signal| &signal.metric).collect();
    distinct.into_iter().cloned().collect()
}
