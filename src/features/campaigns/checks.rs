//! Validates a plan when it is saved, so that a mistake does not first show when the plan is due to start.

use std::collections::{BTreeMap, HashSet};

use chrono::TimeDelta;

use super::schedule::{self, Pins};
use crate::{
    domain::{
        Member, Op, ProductId, Source, Time,
        permission::Edit,
        plan::{Plan, PlanStatus, bookings::PinCalendar},
    },
    engine::Transaction,
    error::Result,
    mirror::view::no_category,
    refusal::{Refusal, refuse},
    store::{
        members, plans,
        products::{self, Deleted},
    },
};

/// A start may be this far in the past, since the form takes time to fill in.
const GRACE: TimeDelta = TimeDelta::minutes(5);

pub fn not_started(plan: &Plan) -> Result<(), Refusal> {
    let name = &plan.name;
    match plan.status {
        PlanStatus::Active => refuse!(
            PlanStarted,
            "plan {name:?} is running; only its `name` and `ends_at` can change"
        ),
        status if status.has_started() => {
            refuse!(PlanStarted, "plan {name:?} has been applied already; make a new one")
        }
        _ => Ok(()),
    }
}

pub async fn edit(tx: &Transaction, old: &Plan, plan: &Plan) -> Result<()> {
    plan.ops.check()?;
    for category in plan.reach.categories.iter().filter(|it| !old.reach.categories.contains(it)) {
        tx.category(category).map_err(|_| no_category(category).with("category", category))?;
    }
    if plan.ops.0.iter().any(|op| matches!(op, Op::Add { .. } | Op::Remove { .. }))
        && plan.status != PlanStatus::Draft
    {
        plan.reach
            .categories
            .iter()
            .try_for_each(|category| tx.authorize(category, Source::PlanStart, Edit::Members))?;
    }
    if let Some(start) =
        plan.starts_at.filter(|start| plan.starts_at != old.starts_at && *start < tx.now - GRACE)
    {
        refuse!(InvalidInput::TimePassed { field: "starts_at", passed: start } =>
            "`starts_at` ({start:?}) has passed; give a later time, or publish the plan now");
    }
    times(plan, tx.now)?;

    // Removing operations from a draft is always allowed, even if the rest are invalid.
    let mut former = old.ops.0.iter();
    let only_loses = plan.ops.0.iter().all(|op| former.any(|kept| kept == op));
    if plan.status == PlanStatus::Draft && only_loses && old.reach == plan.reach {
        return Ok(());
    }
    // Only the catalog is checked: membership may change before the plan starts, but a mistyped id will not.
    let named = plan.ops.named();
    let known = products::availability(tx, &named, Deleted::Included).await?;
    if let Some(product) = named.iter().find(|product| !known.contains_key(product)) {
        refuse!(UnknownProduct { product } => "product {product:?} is not in the catalog");
    }
    applies_somewhere(tx, plan).await?;
    pins(tx, plan).await
}

/// Validates a running plan's new end, including the pins that an extension would overlap.
pub async fn new_end(tx: &Transaction, old: &Plan, plan: &Plan) -> Result<()> {
    if plan.ends_at != old.ends_at {
        times(plan, tx.now)?;
    }
    let Some(end) = old.ends_at.filter(|end| plan.ends_at.is_none_or(|new| new > *end)) else {
        return Ok(());
    };
    pins(tx, &Plan { starts_at: Some(end), ..plan.clone() }).await
}

pub fn times(plan: &Plan, now: Time) -> Result<(), Refusal> {
    let Some((start, end)) = plan.starts_at.zip(plan.ends_at) else { return Ok(()) };
    let field = "ends_at";
    if end <= start {
        refuse!(InvalidInput::EndsBeforeStart { field, after: start } =>
            "`ends_at` ({end:?}) must be after `starts_at` ({start:?})");
    }
    if end <= now {
        refuse!(InvalidInput::TimePassed { field, passed: end } =>
            "`ends_at` ({end:?}) has passed");
    }
    Ok(())
}

/// Checks that the plan's sorts and copies can apply in at least one of its categories.
async fn applies_somewhere(tx: &Transaction, plan: &Plan) -> Result<()> {
    let mut last = Ok(());
    for category in plan.reach.categories.iter().filter(|category| tx.category(category).is_ok()) {
        match schedule::draft(tx, plan, category, Pins::Displace).await?.unsorted {
            Some(refusal) => last = Err(refusal.into()),
            None => return Ok(()),
        }
    }
    last
}

pub async fn pins(tx: &Transaction, plan: &Plan) -> Result<()> {
    let pinned = |plan: &Plan| -> Vec<ProductId> {
        let pins = plan.ops.0.iter().filter(|op| matches!(op, Op::Pin { .. }));
        pins.flat_map(Op::subjects).cloned().collect()
    };
    if pinned(plan).is_empty() {
        return Ok(());
    }
    let others = plans::beside(tx, plan).await?;
    let products: Vec<_> = others.iter().chain([plan]).flat_map(pinned).collect();
    let memberships = members::memberships(tx, &products).await?;
    let pins = members::pinned(tx, &plan.reach.categories).await?;

    let calendar = |category| {
        let others = others.iter().filter(|other| other.reach.categories.contains(category));
        (
            category,
            PinCalendar {
                category,
                members: HashSet::new(),
                pins: vec![],
                others: others.collect(),
            },
        )
    };
    let mut calendars: BTreeMap<_, _> = plan.reach.categories.iter().map(calendar).collect();
    for (category, Member { product, .. }) in &memberships {
        calendars.entry(category).and_modify(|calendar| calendar.members.extend([product]));
    }
    for (category, Member { product, state, .. }) in &pins {
        let running = &tx.category_or_deleted(category)?.running;
        let by_plan = state.provenance.pinned.known().is_none_or(|it| running.contains(&it));
        calendars.entry(category).and_modify(|calendar| {
            calendar.pins.extend(state.pin.map(|pin| (product, pin, by_plan)))
        });
    }
    for calendar in calendars.values() {
        calendar.check_own(plan)?;
        plan.starts_at.map_or(Ok(()), |start| calendar.check_others(plan, start))?;
    }
    Ok(())
}
