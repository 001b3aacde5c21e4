use chrono::{DateTime, Utc};
use futures_util::try_join;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    domain::{
        Action, ActorKind, Cause, Change, Member, Provenance, RecipeId, Source, Step, Version,
        order::rules::RankKey,
    },
    error::Result,
    mirror::view::View,
    store::{
        Db, origins,
        rankings::{self, RankedValues},
    },
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Why {
    /// All of this, in words.
    pub text: String,
    /// What decided its curated position.
    #[schema(required)]
    pub placed: Option<Origin>,
    /// If a recipe did: what that ranked it by, at its latest run.
    #[schema(required)]
    pub ranked: Option<RankedBy>,
    #[schema(required)]
    pub added: Option<Origin>,
    /// Null unless it is pinned.
    #[schema(required)]
    pub pinned: Option<Origin>,
    /// Null unless it is held.
    #[schema(required)]
    pub held: Option<Origin>,
    /// Null unless it is hidden.
    #[schema(required)]
    pub hidden: Option<Origin>,
}

/// The change that did something to a member.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Origin {
    pub change: Uuid,
    pub version: Version,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub actor_kind: Option<ActorKind>,
    pub actor_id: Option<Uuid>,
    pub source: Source,
    pub reason: Option<String>,
    pub plan: Option<Uuid>,
    /// `sort`, `copy`, `rank`, `reorder` or `restore`, if it ordered every member.
    pub sort: Option<&'static str>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RankedBy {
    /// Null if its keys were given directly.
    #[schema(required)]
    pub recipe: Option<RecipeId>,
    #[schema(required)]
    pub name: Option<String>,
    pub at: DateTime<Utc>,
    pub values: Vec<KeyValue>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct KeyValue {
    pub key: RankKey,
    /// Whether it matches, or is in the category followed; else its value, or for a blend a list.
    pub value: Value,
}

pub async fn why(db: &Db, view: &View, Member { product, state, .. }: &Member) -> Result<Why> {
    let (id, Provenance { added, placed, pinned, hidden, held }) =
        (&view.category.id, state.provenance);
    let known = async |version: Version, is: bool, actions: &[Action]| match (is, version.known()) {
        (true, None) => {
            origins::last_version_with_action(db, id, view.version, product, actions).await
        }
        _ => Ok(if is { version } else { Version(0) }),
    };
    let versions @ [_, placed, ..] = [
        known(added, true, &[Action::Add]).await?,
        known(placed, true, &[Action::Add, Action::Move, Action::Swap]).await?,
        known(pinned, state.pin.is_some(), &[Action::Pin]).await?,
        known(hidden, state.hide.is_some(), &[Action::Hide]).await?,
        known(held, state.hold.is_some(), &[Action::Hold]).await?,
    ];
    let is_free = state.hold.is_none() && !view.category.running.contains(&placed);
    let (changes, sort, run) = try_join!(
        origins::at_versions(db, id, &versions),
        origins::last_sort(db, id, placed.next()..=view.version, (product, is_free)),
        rankings::of(db, id, view.version, product),
    )?;
    let origin = |version| changes.iter().find(|it| it.version == version).map(Origin::of);
    let [added, by_name, pinned, hidden, held] = versions.map(origin);

    let sort = sort.as_ref().map(Origin::of);
    // A run that moved nothing has no change. It counts if the member was free to move then.

    let last_touched = sort.as_ref().map_or(placed, |it| it.version).max(state.provenance.held);
    let run = run.filter(|run| match run.change {
        Some(change) => sort.as_ref().is_some_and(|sort| sort.change == change),
        None => is_free && run.version >= last_touched,
    });
    let is_held_by_placing = held.as_ref().is_some_and(|held| held.version == placed);
    let (placed, ranked) = (sort.or(by_name), run.map(RankedBy::from));
    let sentences = [
        ranked.as_ref().map(RankedBy::in_words).or(placed.as_ref().map(|it| it.in_words("Placed"))),
        held.as_ref().map(|it| {
            if is_held_by_placing { "It is held there.".into() } else { it.in_words("Held there") }
        }),
        pinned.as_ref().map(|it| it.in_words("Pinned")),
        hidden.as_ref().map(|it| it.in_words("Hidden")),
    ];
    let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    Ok(Why { text, placed, ranked, added, pinned, held, hidden })
}

impl Origin {
    fn of(change @ Change { cause, version, at, .. }: &Change) -> Self {
        let sort =
            change.steps().unwrap_or_default().into_iter().rev().find_map(|step| match step {
                Step::Sort { .. } => Some("sort"),
                Step::Copy { .. } => Some("copy"),
                Step::Rank { .. } => Some("rank"),
                Step::Reorder { restored: None, .. } => Some("reorder"),
                Step::Reorder { .. } => Some("restore"),
                _ => None,
            });
        let Cause { id, actor, reason, source, plan, .. } = cause.clone();
        Self {
            change: id,
            version: *version,
            at: *at,
            actor: actor.name,
            actor_kind: actor.kind,
            actor_id: actor.id,
            source,
            reason,
            plan,
            sort,
        }
    }

    fn in_words(&self, done: &str) -> String {
        let by = match self.source {
            Source::Rule => "the category's rule for members".into(),
            Source::Recipe => "a recipe".into(),
            _ if self.sort == Some("restore") => {
                format!("{}, who restored an earlier order", self.actor)
            }
            _ if self.sort.is_some() => format!("{}, who ordered the whole category", self.actor),
            _ => self.actor.clone(),
        };
        let reason = self.reason.as_ref().map(|reason| format!(" ({reason})"));
        format!("{done} by {by}{}.", reason.unwrap_or_default())
    }
}

impl RankedBy {
    fn in_words(&self) -> String {
        let values: Vec<_> = self.values.iter().map(|it| it.key.describe(&it.value)).collect();
        let recipe =
            self.name.as_ref().map_or("a recipe".into(), |name| format!("the recipe “{name}”"));
        format!("Ranked by {recipe}: {}.", values.join("; "))
    }
}

impl From<RankedValues> for RankedBy {
    fn from(RankedValues { at, recipe, name, keys, values, .. }: RankedValues) -> Self {
        let values =
            keys.with_values(values).into_iter().map(|(key, value)| KeyValue { key, value });
        Self { recipe, name, at, values: values.collect() }
    }
}
