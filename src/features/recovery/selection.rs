//! Finds the changes that an undo is of.

use std::collections::{HashMap, HashSet};

use futures_util::try_join;
use uuid::Uuid;

use crate::{
    auth::{
        Rights,
        rights::{other_category, shop_wide},
    },
    domain::{
        Change, Time, Version,
        catalog::history::CatalogChange,
        history::reversals::{Flips, Reversals},
    },
    error::Result,
    mirror::view::check_range,
    refusal::{Refusal, refuse},
    store::{
        Db, catalog_history, catalog_search, changes, experiments, history_search,
        history_search::HistoryFilter, reversals,
    },
};

const MAX_CHANGES: usize = 10_000;

pub enum Wanted {
    Changes(Vec<Uuid>),
    /// Those that match, and that can be undone.
    Matching(HistoryFilter),
}

/// The records of the changes that can be undone.
pub(super) struct Records {
    /// By category, and then newest first.
    pub in_categories: Vec<Change>,
    /// Newest first.
    pub in_catalog: Vec<CatalogChange>,
}

impl Records {
    /// Refuses a list with a change that does not exist, or that cannot be undone.
    pub async fn of_changes(db: &Db, ids: &[Uuid]) -> Result<Self> {
        if ids.is_empty() {
            refuse!(InvalidInput, "`changes` is empty; name at least one");
        }
        check_count(ids.len())?;
        let (records, others) = Self::read(db, ids).await?;
        let found = records.ids();
        match ids.iter().find(|id| !found.contains(id)) {
            Some(id) if others.contains(id) => refuse!(CannotUndo { change: id } =>
                "change {id} is only an expiry, a respacing or the stock that follows from another change, which cannot be undone"),
            Some(id) => refuse!(NotFound { change: id } => "there is no change {id}"),
            None => Ok(records),
        }
    }

    /// A filter for some categories leaves out plain writes to products, as those are the whole shop's.
    pub async fn matching(db: &Db, filter: &HistoryFilter, now: Time) -> Result<Self> {
        let HistoryFilter { category, products, actor, actor_id, change, from, to, .. } = filter;
        let has_actor =
            actor.as_ref().is_some_and(|name| !name.trim().is_empty()) || actor_id.is_some();
        if !(has_actor
            || category.is_some()
            || products.is_some()
            || change.is_some()
            || from.or(*to).is_some())
        {
            refuse!(
                InvalidInput,
                "the filter does not say who, where or when; give `changes`, or one of `actor`, `actor_id`, `category`, `product`, `q`, `change`, `from` and `to`"
            );
        }
        for (field, time) in [("from", from), ("to", to)] {
            if let Some(time) = time.filter(|time| *time > now) {
                refuse!(InvalidInput::TimeInFuture { field, at: time } => "`{field}` is {time:?}, which is in the future");
            }
        }
        check_range(*from, *to)?;
        let mut ids = history_search::undoable(db, filter, MAX_CHANGES + 1).await?;
        if category.is_none() && filter.within.is_none() {
            ids.extend(catalog_search::ids(db, filter, MAX_CHANGES + 1).await?);
        }
        ids.sort_unstable();
        ids.dedup();
        check_count(ids.len())?;
        Ok(Self::read(db, &ids).await?.0)
    }

    pub fn ids(&self) -> HashSet<Uuid> {
        let in_catalog = self.in_catalog.iter().map(|it| it.cause.id);
        self.in_categories.iter().map(|it| it.cause.id).chain(in_catalog).collect()
    }

    /// The changes that reach further than a limited holder may, each with its refusal.
    pub fn beyond(&self, rights: &Rights) -> HashMap<Uuid, Refusal> {
        let others = self.in_categories.iter().filter(|it| !rights.has(&it.category));
        let writes = self.in_catalog.iter().filter(|_| rights.categories.is_some());
        writes
            .map(|it| (it.cause.id, shop_wide()))
            .chain(others.map(|it| (it.cause.id, other_category())))
            .collect()
    }

    pub fn leave_out(&mut self, ids: &HashSet<Uuid>) {
        self.in_categories.retain(|it| !ids.contains(&it.cause.id));
        self.in_catalog.retain(|it| !ids.contains(&it.cause.id));
    }

    /// Also returns the ids of the records that cannot be undone.
    async fn read(db: &Db, ids: &[Uuid]) -> Result<(Self, HashSet<Uuid>)> {
        let (mut found, mut in_catalog) =
            try_join!(changes::with_ids(db, ids), catalog_history::with_ids(db, ids))?;
        // The record that opened the catalog's history is no write.
        let opening = in_catalog.pop_if(|it| it.revision == 0).map(|it| it.cause.id);
        // The shop decides its collections' members, so of a pull that wrote products only that part is taken back.
        let is_pull = |it: &Change| {
            it.cause.source.is_shop()
                && in_catalog.iter().any(|write| write.cause.id == it.cause.id)
        };
        let others = found
            .extract_if(.., |(it, can_undo)| !*can_undo || is_pull(it))
            .map(|(it, _)| it.cause.id);
        let others = others.chain(opening).collect();
        Ok((
            Self { in_categories: found.into_iter().map(|(it, _)| it).collect(), in_catalog },
            others,
        ))
    }
}

/// Returns whether each of these changes is undone already. Those that cannot be undone are left out.
/// With that come the ones that are beyond these rights.
pub async fn undone(
    db: &Db,
    rights: &Rights,
    ids: &[Uuid],
) -> Result<(HashMap<Uuid, bool>, HashMap<Uuid, Refusal>)> {
    let (records, _) = Records::read(db, ids).await?;
    // A change is undone in all its categories at once, so any one of them tells.
    let samples: HashMap<_, _> =
        records.in_categories.iter().map(|it| (it.cause.id, (&it.category, it.version))).collect();
    let versions = Vec::from_iter(samples.values().copied());
    let (in_categories, in_catalog) =
        try_join!(reversals::around(db, &versions), reversals::of_catalog(db))?;
    let is_undone = |all: &Reversals, version| all.flips_to_undo(version, &Flips::new()).is_empty();
    let of_writes = records
        .in_catalog
        .iter()
        .map(|it| (it.cause.id, is_undone(&in_catalog, Version(it.revision))));
    let of_orders = samples.into_iter().map(|(id, (category, version))| {
        (id, in_categories.get(category).is_some_and(|all| is_undone(all, version)))
    });
    let mut undone: HashMap<_, _> = of_writes.chain(of_orders).collect();
    let ids = Vec::from_iter(undone.keys().copied());
    for end in experiments::period_ends(db, &ids).await? {
        undone.remove(&end);
    }
    Ok((undone, records.beyond(rights)))
}

fn check_count(count: usize) -> Result<(), Refusal> {
    if count > MAX_CHANGES {
        refuse!(LimitExceeded::TooMany { of: "changes", limit: MAX_CHANGES } =>
            "an undo takes back at most {MAX_CHANGES} `changes`; narrow the filter, or restore the categories to an earlier time");
    }
    Ok(())
}
