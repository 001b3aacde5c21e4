//! One position holds one pin at a time, so plans book theirs when they are saved.

use std::collections::{HashMap, HashSet};

use super::{Plan, PlanStatus};
use crate::{
    domain::{CategoryId, Op, Pin, Position, ProductId, Time},
    refusal::{Code, Refusal},
};

/// What is known of one of a plan's categories.
pub struct PinCalendar<'a> {
    pub category: &'a CategoryId,
    /// Those of the products that any of the plans pins which are members.
    pub members: HashSet<&'a ProductId>,
    /// The pins there now, each with whether a running plan may have made it.
    pub pins: Vec<(&'a ProductId, Pin, bool)>,
    /// The other plans that are scheduled or running there.
    pub others: Vec<&'a Plan>,
}

/// What a plan does to pins.
#[derive(Default)]
struct Pinning<'a> {
    /// The pins that it leaves.
    pins: HashMap<&'a ProductId, Pin>,
    /// The products whose earlier pins it lifts.
    freed: HashSet<&'a ProductId>,
    /// A position that it gives to a second product, and the first.
    clash: Option<(Position, &'a ProductId)>,
}

impl PinCalendar<'_> {
    /// Refuses a plan that gives one position to two products.
    pub fn check_own(&self, plan: &Plan) -> Result<(), Refusal> {
        let Some((position, holder)) = self.pinning(plan).clash else { return Ok(()) };
        let detail =
            format!("this plan pins {holder:?} at position {position} already; unpin that first");
        Err(self.refusal(Code::PinTaken, detail, position, holder))
    }

    /// Refuses a plan whose pin's position is booked for any of its time.
    pub fn check_others(&self, plan: &Plan, start: Time) -> Result<(), Refusal> {
        let own = self.pinning(plan);
        let others: Vec<_> =
            self.others.iter().map(|other| (*other, self.pinning(other))).collect();
        for (product, pin) in &own.pins {
            let (position, end) = (pin.position, last_moment(*pin, plan.ends_at));
            let is_rival = |holder: &ProductId, theirs: &Pin| {
                theirs.position == position && holder != *product
            };

            for (holder, theirs, by_plan) in
                self.pins.iter().filter(|(holder, pin, _)| is_rival(holder, pin))
            {
                let maker = others.iter().find(|(other, its)| {
                    *by_plan
                        && other.status == PlanStatus::Active
                        && its.pins.get(holder).is_some_and(|it| it.position == position)
                });
                let is_freed = own.freed.contains(holder)
                    || others.iter().any(|(other, its)| {
                        let covers = other.starts_at <= Some(start)
                            && other.ends_at.is_none_or(|it| it >= end);
                        other.status == PlanStatus::Scheduled
                            && covers
                            && its.freed.contains(holder)
                    });
                if last_moment(*theirs, maker.and_then(|(maker, _)| maker.ends_at)) > start
                    && !is_freed
                {
                    return Err(self.booked(position, holder, maker.map(|(maker, _)| *maker)));
                }
            }

            for (other, its) in
                others.iter().filter(|(other, _)| other.status == PlanStatus::Scheduled)
            {
                let its_start = other.starts_at.unwrap_or(start);
                for (holder, theirs) in
                    its.pins.iter().filter(|(holder, pin)| is_rival(holder, pin))
                {
                    let is_freed = match its_start.cmp(&start).then(other.id.cmp(&plan.id)).is_lt()
                    {
                        true => own.freed.contains(holder),
                        false => its.freed.contains(product),
                    };
                    if its_start.max(start) < last_moment(*theirs, other.ends_at).min(end)
                        && !is_freed
                    {
                        return Err(self.booked(position, holder, Some(other)));
                    }
                }
            }
        }
        Ok(())
    }

    fn pinning<'p>(&self, plan: &'p Plan) -> Pinning<'p> {
        let (mut pinning, mut added) = (Pinning::default(), HashSet::new());
        for op in &plan.ops.0 {
            match op {
                Op::Add { .. } => added.extend(op.subjects()),
                Op::Pin { product, position, .. }
                    if self.members.contains(product) || added.contains(product) =>
                {
                    pinning.pins.remove(product);
                    let holder = pinning.pins.iter().find(|(_, pin)| pin.position == *position);
                    pinning.clash =
                        pinning.clash.or(holder.map(|(holder, _)| (*position, *holder)));
                    pinning.pins.insert(product, Pin { position: *position, until: op.until() });
                    pinning.freed.insert(product);
                }
                Op::Unpin { .. } | Op::Remove { .. } => {
                    for product in op.subjects() {
                        pinning.pins.remove(product);
                        pinning.freed.insert(product);
                    }
                }
                _ => {}
            }
        }
        pinning
    }

    fn booked(&self, position: Position, holder: &ProductId, by: Option<&Plan>) -> Refusal {
        let detail = format!(
            "position {position} of {:?} is pinned for {holder:?} in that time",
            self.category
        );
        match by {
            None => self.refusal(Code::PinTaken, detail, position, holder),
            Some(Plan { id, name, .. }) => {
                let detail = format!("{detail}, by plan {name:?}");
                self.refusal(Code::PlanOverlap, detail, position, holder)
                    .with("plan", id)
                    .with("plan_name", name)
            }
        }
    }

    fn refusal(
        &self,
        code: Code,
        detail: String,
        position: Position,
        holder: &ProductId,
    ) -> Refusal {
        code.because(detail)
            .with("category", self.category)
            .with("position", position)
            .with("product", holder)
    }
}

fn last_moment(pin: Pin, plan_end: Option<Time>) -> Time {
    pin.until.into_iter().chain(plan_end).min().unwrap_or(Time::MAX_UTC)
}
