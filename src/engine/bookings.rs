//! Checks pins against the positions that plans have booked.

use std::collections::BTreeMap;

use super::Transaction;
use crate::{
    domain::{
        CategoryId, Op, Ops, Pin, ProductId,
        plan::{Plan, PlanStatus, bookings::PinCalendar},
    },
    error::Result,
    refusal::Refusal,
    store::{members, plans},
};

impl Transaction {
    /// Refuses a plan whose pins collide with each other, or with others in its time.
    pub async fn check_plan_pins(&self, plan: &Plan) -> Result<()> {
        self.check_calendars(&plan.reach.categories, pinned(&plan.ops), Some(plan), |calendar| {
            calendar.check_own(plan)?;
            plan.starts_at.map_or(Ok(()), |start| calendar.check_others(plan, start))
        })
        .await
    }

    /// Refuses pins by hand whose positions a scheduled plan has booked for any of their time.
    pub async fn check_pins(&self, id: &CategoryId, pins: &[(ProductId, Pin)]) -> Result<()> {
        let products = pins.iter().map(|(product, _)| product.clone()).collect();
        self.check_calendars(std::slice::from_ref(id), products, None, |calendar| {
            pins.iter()
                .try_for_each(|(product, pin)| calendar.check_scheduled(product, *pin, self.now))
        })
        .await
    }

    async fn check_calendars(
        &self,
        categories: &[CategoryId],
        mut products: Vec<ProductId>,
        own: Option<&Plan>,
        check: impl Fn(&PinCalendar) -> Result<(), Refusal>,
    ) -> Result<()> {
        if products.is_empty() {
            return Ok(());
        }
        let mut others = plans::upcoming(self, categories).await?;
        others.retain(|other| own.is_none_or(|own| own.id != other.id));
        // A test keeps its positions booked while it is off.
        for test in others.iter_mut().filter(|other| other.is_switched_off()) {
            test.status = PlanStatus::Scheduled;
        }
        if others.is_empty() && own.is_none() {
            return Ok(());
        }
        products.extend(others.iter().flat_map(|other| pinned(&other.ops)));
        let (places, pins) =
            (members::places(self, &products).await?, members::pinned(self, categories).await?);

        let calendar = |category| {
            let others =
                others.iter().filter(|other| other.reach.categories.contains(category)).collect();
            (category, PinCalendar { category, members: Default::default(), pins: vec![], others })
        };
        let mut calendars: BTreeMap<_, _> = categories.iter().map(calendar).collect();
        for (category, product) in &places {
            calendars.entry(category).and_modify(|calendar| calendar.members.extend([product]));
        }
        // A pin that is made now ends that of an absentee, but by a later start it may be back.
        let starts_later = own.is_some_and(|plan| plan.starts_at > Some(self.now));
        for (category, product, _, state) in
            pins.iter().filter(|(_, _, is_member, _)| *is_member || starts_later)
        {
            let running = &self.category_or_deleted(category)?.running;
            let by_plan = state.provenance.pinned.known().is_none_or(|it| running.contains(&it));
            calendars.entry(category).and_modify(|calendar| {
                calendar.pins.extend(state.pin.map(|pin| (product, pin, by_plan)))
            });
        }
        Ok(calendars.values().try_for_each(check)?)
    }
}

fn pinned(ops: &Ops) -> Vec<ProductId> {
    let pins = ops.0.iter().filter(|op| matches!(op, Op::Pin { .. }));
    pins.flat_map(Op::subjects).cloned().collect()
}
