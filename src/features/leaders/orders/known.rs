//! What other files and pulls have counted of the orders in a file.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::TimeDelta;
use chrono_tz::Tz;
use rust_decimal::Decimal;

use crate::{
    domain::{
        ProductId, Time,
        leaders::{
            orders::{FROM_PULLS, Order, SaleTime, SaleTimes},
            signal::Signal,
        },
    },
    error::Result,
    store::{
        Db,
        sales::{self, Counted},
    },
};

/// How long after a pulled sale a return may be of that sale.
const RETURN_PERIOD: TimeDelta = TimeDelta::days(60);

pub struct Known {
    pub counted: HashMap<String, Vec<Counted>>,
    pub voided: HashSet<String>,
    pub refunded: HashMap<String, Decimal>,
    pub pulled: SaleTimes,
    /// Read only if the orders have returns.
    pub first_pulled: HashMap<ProductId, Time>,
    /// What other files may have under another key, by whether the order is named and whether it is a return.
    pub filed: [[SaleTimes; 2]; 2],
}

impl Known {
    pub async fn about(db: &Db, orders: &[Order], zone: Tz, revision: i64) -> Result<Self> {
        let keys = Vec::from_iter(orders.iter().map(|order| order.key.0.as_str()));
        let mut counted: HashMap<_, Vec<_>> = HashMap::new();
        for one in sales::counted(db, &keys).await? {
            counted.entry(one.key.0.clone()).or_default().push(one);
        }
        let (times, day) = (orders.iter().flat_map(Order::times), TimeDelta::days(1));
        let span =
            times.clone().min().unwrap_or_default() - day..times.max().unwrap_or_default() + day;
        let pulled = sales::pulled(db, &span).await?;
        let are_named = orders.iter().all(|order| order.key.is_named());
        let filed = sales::counted_during(db, &span, revision, are_named).await?;
        let filed = [false, true].map(|is_named| {
            [false, true].map(|is_return| {
                let rivals = filed
                    .iter()
                    .filter(|it| it.is_return == is_return && !(is_named && it.key.is_named()));
                SaleTimes::new(rivals.map(|it| (it.product.clone(), it.at)), zone)
            })
        });
        let mut lines = orders.iter().flat_map(|order| &order.lines);
        let first_pulled = match lines.any(|line| line.returned.is_some()) {
            true => sales::first_pulled(db, &(span.start - RETURN_PERIOD..span.end)).await?,
            false => HashMap::new(),
        };
        Ok(Self {
            counted,
            voided: HashSet::from_iter(sales::voided(db, &keys).await?),
            refunded: sales::refunded(db, &keys).await?,
            pulled: SaleTimes::new(pulled.into_iter().map(|(id, at)| (id, SaleTime::At(at))), zone),
            first_pulled,
            filed,
        })
    }
}

/// Returns signals that take back what files had counted for the sales that a pull brings, with their returns.
pub async fn superseded(db: &Db, new: &[Signal], zone: Tz, revision: i64) -> Result<Vec<Signal>> {
    let is_pulled =
        |it: &&Signal| FROM_PULLS.iter().any(|prefix| it.id.as_ref().starts_with(prefix));
    let sale = |it: &Signal| Some((it.product.clone(), SaleTime::At(it.at?)));
    let pulled = Vec::from_iter(new.iter().filter(is_pulled).filter_map(sale));
    let minutes = pulled.iter().flat_map(|(_, at)| [at.minute(), Some(at.noon(zone))]).flatten();
    let minutes = Vec::from_iter(BTreeSet::from_iter(minutes));
    let pulled = SaleTimes::new(pulled, zone);

    let mut met = sales::counted_in(db, &minutes).await?;
    met.retain(|it| !it.is_return && !it.total.is_zero() && pulled.has(&it.product, it.at));
    if met.is_empty() {
        return Ok(vec![]);
    }
    let keys = BTreeSet::from_iter(met.iter().map(|it| it.key.0.as_str()));
    let mut counted = sales::counted(db, &Vec::from_iter(keys)).await?;
    let met: HashSet<_> = met.iter().map(|it| (&it.key, &it.product)).collect();
    // The batch has locked only its own metrics.
    let locked: HashSet<_> = new.iter().map(|it| &it.metric).collect();
    counted.retain(|it| {
        !it.total.is_zero() && locked.contains(&it.metric) && met.contains(&(&it.key, &it.product))
    });
    let reversal = |(nth, Counted { key, product, metric, at, is_return, total })| Signal {
        id: key.signal_id(revision, nth, at, is_return),
        product,
        metric,
        value: -total,
        at: Some(at.time()),
    };
    Ok(counted.into_iter().enumerate().map(reversal).collect())
}
