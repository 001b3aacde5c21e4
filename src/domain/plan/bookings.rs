//! A position has one pin at a time, so plans reserve their positions when they are saved.

use std::collections::{HashMap, HashSet};

use super::{Plan, PlanStatus};
use crate::{
    domain::{CategoryId, Op, Pin, Position, ProductId, Time},
    refusal::{Code, Refusal},
};

/// The present and planned pins in one of a plan's categories.
pub struct PinCalendar<'a> {
    pub category: &'a CategoryId,
    /// The category's members and absentees among the products that any of the plans pins.
    pub members: HashSet<&'a ProductId>,
    /// The pins there now, each with whether a running plan may have made it.
    pub pins: Vec<(&'a ProductId, Pin, bool)>,
    /// The other plans that are scheduled or running there.
    pub others: Vec<&'a Plan>,
}

#[derive(Default)]
struct PinEffects<'a> {
    /// The pins that exist once the plan is applied.
    pins: HashMap<&'a ProductId, Pin>,
    /// The products whose existing pins the plan removes or replaces.
    freed: HashSet<&'a ProductId>,
    /// A position that the plan pins twice, with the first product pinned there.
    conflict: Option<(Position, &'a ProductId)>,
}

impl PinCalendar<'_> {
    /// Refuses a plan that gives one position to two products.
    pub fn check_own(&self, plan: &Plan) -> Result<(), Refusal> {
        let Some((position, owner)) = self.pin_effects(plan).conflict else { return Ok(()) };
        let detail =
            format!("this plan pins {owner:?} at position {position} already; unpin that first");
        Err(self.refusal(Code::PinTaken, detail, position, owner))
    }

    /// Refuses a plan whose pin's position is booked for any of its time.
    pub fn check_others(&self, plan: &Plan, start: Time) -> Result<(), Refusal> {
        let own = self.pin_effects(plan);
        let others: Vec<_> =
            self.others.iter().map(|other| (*other, self.pin_effects(other))).collect();
        for (product, pin) in &own.pins {
            let (position, end) = (pin.position, pin_end(*pin, plan.ends_at));
            let conflicts = |owner: &ProductId, other_pin: &Pin| {
                other_pin.position == position && owner != *product
            };

            for (owner, other_pin, by_plan) in
                self.pins.iter().filter(|(owner, pin, _)| conflicts(owner, pin))
            {
                let origin = others.iter().find(|(other, effects)| {
                    *by_plan
                        && other.status == PlanStatus::Active
                        && effects.pins.get(owner).is_some_and(|it| it.position == position)
                });
                let is_freed = own.freed.contains(owner)
                    || others.iter().any(|(other, effects)| {
                        let covers = other.starts_at <= Some(start)
                            && other.ends_at.is_none_or(|it| it >= end);
                        other.status == PlanStatus::Scheduled
                            && covers
                            && effects.freed.contains(owner)
                    });
                if pin_end(*other_pin, origin.and_then(|(origin, _)| origin.ends_at)) > start
                    && !is_freed
                {
                    return Err(self.overlap(position, owner, origin.map(|(origin, _)| *origin)));
                }
            }

            for (other, effects) in
                others.iter().filter(|(other, _)| other.status == PlanStatus::Scheduled)
            {
                let other_start = other.starts_at.unwrap_or(start);
                for (owner, other_pin) in
                    effects.pins.iter().filter(|(owner, pin)| conflicts(owner, pin))
                {
                    let is_freed =
                        match other_start.cmp(&start).then(other.id.cmp(&plan.id)).is_lt() {
                            true => own.freed.contains(owner),
                            false => effects.freed.contains(product),
                        };
                    if other_start.max(start) < pin_end(*other_pin, other.ends_at).min(end)
                        && !is_freed
                    {
                        return Err(self.overlap(position, owner, Some(other)));
                    }
                }
            }
        }
        Ok(())
    }

    /// Refuses a pin from now on whose position a scheduled plan has booked for any of its time.
    pub fn check_scheduled(&self, product: &ProductId, pin: Pin, now: Time) -> Result<(), Refusal> {
        for plan in self.others.iter().filter(|plan| plan.status == PlanStatus::Scheduled) {
            let (effects, start) = (self.pin_effects(plan), plan.starts_at.unwrap_or(now).max(now));
            let booked = effects.pins.iter().find(|(_, booked)| booked.position == pin.position);
            if let Some((owner, booked)) = booked.filter(|_| !effects.freed.contains(product))
                && start < pin_end(*booked, plan.ends_at).min(pin_end(pin, None))
            {
                return Err(self.overlap(pin.position, owner, Some(plan)).with("starts_at", start));
            }
        }
        Ok(())
    }

    fn pin_effects<'p>(&self, plan: &'p Plan) -> PinEffects<'p> {
        let (mut effects, mut added) = (PinEffects::default(), HashSet::new());
        for op in &plan.ops.0 {
            match op {
                Op::Add { .. } => added.extend(op.subjects()),
                Op::Pin { product, position, .. }
                    if self.members.contains(product) || added.contains(product) =>
                {
                    effects.pins.remove(product);
                    let owner = effects.pins.iter().find(|(_, pin)| pin.position == *position);
                    effects.conflict =
                        effects.conflict.or(owner.map(|(owner, _)| (*position, *owner)));
                    effects.pins.insert(product, Pin { position: *position, until: op.until() });
                    effects.freed.insert(product);
                }
                Op::Unpin { .. } | Op::Remove { .. } => {
                    for product in op.subjects() {
                        effects.pins.remove(product);
                        effects.freed.insert(product);
                    }
                }
                _ => {}
            }
        }
        effects
    }

    fn overlap(&self, position: Position, owner: &ProductId, by: Option<&Plan>) -> Refusal {
        let detail = format!(
            "position {position} of {:?} is pinned for {owner:?} in that time",
            self.category
        );
        match by {
            None => self.refusal(Code::PinTaken, detail, position, owner),
            Some(Plan { id, name, .. }) => {
                let detail = format!("{detail}, by plan {name:?}");
                self.refusal(Code::PlanOverlap, detail, position, owner)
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
        owner: &ProductId,
    ) -> Refusal {
        code.because(detail)
            .with("category", self.category)
            .with("position", position)
            .with("product", owner)
    }
}

fn pin_end(pin: Pin, plan_end: Option<Time>) -> Time {
    pin.until.into_iter().chain(plan_end).min().unwrap_or(Time::MAX_UTC)
}
