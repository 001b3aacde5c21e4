//! Finds each kind of notice, and puts it in words for a merchandiser.

use std::collections::{BTreeMap, BTreeSet};

use chrono_tz::Tz;
use uuid::Uuid;

use crate::{
    domain::{
        MarketId, Platform, Product, Time, Version,
        history::reversals::Flips,
        leaders::period::Period,
        notice::{Notice, NoticeKind, SHOWN_FOR, is_silent},
        plan::{PlanStatus, review::Signature},
    },
    error::Result,
    features::sync::{
        DeliveryTarget, ShopSync, health,
        pull::{CatalogState, PullPart, Removals},
    },
    store::{
        Db, access_history, catalog_history, categories, changes,
        failures::Failure,
        markets, notices,
        notices::{MassRemoval, MassWrite, RuledCategory, TroubledPlan, UndeliveredPin},
        plans, pulls, recipes, reversals,
        rules::RuleKind,
        tokens,
    },
};

/// A delivery that fails once or twice mends itself before anyone could act.
const DELIVERY_ATTEMPTS: i32 = 3;
/// How many of a mass write's products tell whether it puts prices back.
const PRICE_SAMPLE: usize = 100;

pub async fn plans(db: &Db, now: Time) -> Result<Vec<Notice>> {
    let notice = |plan: TroubledPlan| {
        let detail =
            plan.problem.map(|it| it.detail_with_names()).or(plan.detail).unwrap_or_default();
        let what = match (plan.status, plan.skipped_steps, plan.skipped_products) {
            (PlanStatus::Failed, ..) => format!("could not start: {detail}"),
            (PlanStatus::Missed, ..) => {
                "never started, as an outage or a restore skipped its time".into()
            }
            (_, 0, 1) => format!("started without “{detail}”"),
            (_, 0, products) => format!("started without {products} products, such as “{detail}”"),
            (_, 1, _) => format!("started, but skipped a step: {detail}"),
            (_, steps, _) => format!("started, but skipped {steps} steps. The first: {detail}"),
        };
        let kind = match plan.status {
            PlanStatus::Failed | PlanStatus::Missed => NoticeKind::PlanFailed,
            _ => NoticeKind::StepSkipped,
        };
        let text = format!("The campaign “{}” {what}.", plan.name);
        // A plan that fails again after an edit is news. A running one that is renamed is not.
        let attempt = (kind == NoticeKind::PlanFailed).then_some(plan.revision);
        Notice {
            plan: Some(plan.id),
            others: plan.categories,
            ..Notice::new(kind, (plan.id, attempt), plan.since, text)
        }
    };
    Ok(notices::troubled_plans(db, now - SHOWN_FOR).await?.into_iter().map(notice).collect())
}

/// The plans that are submitted, and those that are to start with rights that someone has since lost.
pub async fn approvals(db: &Db) -> Result<Vec<Notice>> {
    let mut found = Vec::new();
    for plan in plans::awaiting_start(db).await? {
        let (name, (actor, id)) = (&plan.name, plan.responsible());
        let (since, text) = match (plan.status, &plan.review.submission, id) {
            (PlanStatus::Submitted, Some(Signature { actor, at, .. }), _) => {
                (*at, format!("{actor} has sent the campaign “{name}” for approval."))
            }
            (_, _, Some(id))
                if !tokens::rights(db, Some(id)).await?.may_curate(&plan.reach.categories) =>
            {
                let need = match plan.status {
                    PlanStatus::Active => {
                        "to go on as a test. Someone who has must end it, and start another"
                    }
                    _ => "to start. Someone who has must schedule it again",
                };
                (
                    access_history::last_change(db, id).await?.unwrap_or_default(),
                    format!(
                        "{actor} no longer has the rights that the campaign “{name}” needs {need}."
                    ),
                )
            }
            _ => continue,
        };
        let notice = Notice::new(NoticeKind::ApprovalWaiting, (plan.id, since), since, text);
        found.push(Notice { plan: Some(plan.id), others: plan.reach.categories, ..notice });
    }
    Ok(found)
}

pub async fn pins(db: &Db) -> Result<Vec<Notice>> {
    let notice = |UndeliveredPin {
                      category,
                      category_name,
                      product,
                      product_name,
                      pin,
                      obstacle,
                      since,
                  }| {
        let text = format!(
            "Shoppers cannot buy “{product_name}” at its pin, position {pin} in “{category_name}”: it is {obstacle}."
        );
        let notice =
            Notice::new(NoticeKind::PinUndelivered, (&category, &product, pin), since, text);
        Notice { category: Some(category), product: Some(product), ..notice }
    };
    Ok(notices::undelivered_pins(db).await?.into_iter().map(notice).collect())
}

/// A change is never dated before the last, so a category keeps such a date until that time comes.
pub async fn clock(db: &Db, zone: Tz) -> Result<Vec<Notice>> {
    let ahead = categories::dated_ahead(db).await?;
    let Some(first) = ahead.first() else { return Ok(vec![]) };
    let day = first.written_at.with_timezone(&zone).date_naive();
    let more =
        if ahead.len() > 1 { format!(" and {} more", ahead.len() - 1) } else { String::new() };
    let text = format!(
        "The database's clock was ahead, so changes in “{}”{more} are dated {} until that day comes. Check the campaigns and pins \
         that were due by then.",
        first.settings.name,
        day.format("%-d %B %Y")
    );
    let since = changes::last_time_before_now(db, &first.id).await?.unwrap_or_default();
    Ok(vec![Notice::new(NoticeKind::ClockAhead, day, since, text)])
}

/// A recipe that many categories share gets one notice for each metric, which names the first of them.
pub async fn silent_metrics(
    db: &Db,
    ruled: &[RuledCategory],
    now: Time,
    zone: Tz,
) -> Result<Vec<Notice>> {
    let mut uses = Vec::new();
    for recipe in recipes::all(db).await? {
        if let Some(first) = ruled.iter().find(|it| it.recipe.as_ref() == Some(&recipe.id)) {
            let user = format!("The recipe “{}”", recipe.name);
            uses.push((recipe.rank.dependencies(), first, Some(recipe.id), user));
        }
    }
    for (category, rule) in ruled.iter().filter_map(|it| Some((it, it.rule.as_ref()?))) {
        uses.push((
            rule.dependencies(),
            category,
            None,
            format!("The rule for members of “{}”", category.name),
        ));
    }
    let (mut days, mut found) = (BTreeMap::new(), Vec::new());
    for (needs, category, recipe, user) in uses {
        for metric in BTreeSet::from_iter(needs.totals.into_iter().map(|total| total.metric)) {
            if !days.contains_key(&metric) {
                days.insert(metric.clone(), notices::days_with_signals(db, &metric).await?);
            }
            if !is_silent(&days[&metric], now.with_timezone(&zone).date_naive()) {
                continue;
            }
            let (since, state) = match days[&metric].first() {
                Some(last) => (
                    Period::Day.span(*last, zone).end,
                    format!("nothing has been counted since {}", last.format("%-d %B %Y")),
                ),
                None => {
                    (category.edited_at, "nothing has ever been counted under that name".into())
                }
            };
            let subject = (&metric, &recipe, recipe.is_none().then_some(&category.id));
            let notice = Notice::new(
                NoticeKind::MetricSilent,
                subject,
                since,
                format!("{user} goes by “{metric}”, but {state}."),
            );
            found.push(Notice {
                category: Some(category.id.clone()),
                recipe: recipe.clone(),
                ..notice
            });
        }
    }
    Ok(found)
}

/// A write is left out once it is undone, the shelves are full again, or as many products have been repriced since.
pub async fn mass_writes(db: &Db, now: Time) -> Result<Vec<Notice>> {
    let (mut writes, [size, unpublished, sold_out]) =
        notices::mass_writes(db, now - SHOWN_FOR).await?;
    if !writes.is_empty() {
        let reversals = reversals::of_catalog(db).await?;
        writes.retain(|write| reversals.stands(Version(write.revision), &Flips::new()));
    }
    let (corrections, mut repriced_since, mut found) =
        (corrections(db, &writes).await?, 0, Vec::new());
    for MassWrite { id, revision, at, actor, tally } in writes {
        let has_new_prices = tally.repriced > repriced_since && !corrections.contains(&id);
        let deeds = [
            ("unpublished", tally.unpublished, unpublished * 5 > size),
            ("sold out", tally.sold_out, sold_out * 5 > size),
            ("repriced", tally.repriced, has_new_prices),
        ];
        repriced_since = repriced_since.max(tally.repriced);
        let deeds = deeds.into_iter().filter(|(_, count, lasts)| count * 5 > size && *lasts);
        let deeds = Vec::from_iter(deeds.map(|(deed, count, _)| format!("{deed} {count}")));
        if !deeds.is_empty() {
            let market = written_market(db, revision).await?;
            let (deeds, place) =
                (deeds.join(" and "), market.map(|name| format!(" in the market “{name}”")));
            let text = format!(
                "One change by {actor} {deeds} of the {size} products{}.",
                place.unwrap_or_default()
            );
            found.push(Notice {
                change: Some(id),
                ..Notice::new(NoticeKind::MassChange, id, at, text)
            });
        }
    }
    Ok(found)
}

/// The writes that put back the prices from before a mass repricing. One that reverses such a write repeats the mistake.
async fn corrections(db: &Db, newest_first: &[MassWrite]) -> Result<Vec<Uuid>> {
    let (mut are_wrong, mut found) = (false, Vec::new());
    for write in newest_first.iter().rev().filter(|it| it.tally.repriced > 1) {
        are_wrong = !(are_wrong && puts_prices_back(db, write.revision).await?);
        found.extend((!are_wrong).then_some(write.id));
    }
    Ok(found)
}

/// Whether most of a write's new prices are those that the products had before their last write.
async fn puts_prices_back(db: &Db, revision: i64) -> Result<bool> {
    let prices = |product: &Product| Vec::from_iter(product.offers().filter_map(|it| it.price));
    let (mut repriced, mut put_back) = (0, 0);
    for states in catalog_history::first_products(db, revision, PRICE_SAMPLE).await? {
        if let [new, old, older @ ..] = &Vec::from_iter(states.iter().map(prices))[..]
            && new != old
        {
            repriced += 1;
            put_back += usize::from(older.contains(new));
        }
    }
    Ok(put_back * 2 > repriced)
}

/// The name of the market whose fields a write altered in its first product.
async fn written_market(db: &Db, revision: i64) -> Result<Option<String>> {
    let states = catalog_history::first_products(db, revision, 1).await?.concat();
    let fields = |nth: usize, id: &MarketId| states.get(nth)?.markets.get(id);
    let written =
        markets::all(db).await?.into_iter().find(|it| fields(0, &it.id) != fields(1, &it.id));
    Ok(written.map(|market| market.name))
}

pub async fn mass_removals(db: &Db, now: Time) -> Result<Vec<Notice>> {
    let notice = |MassRemoval { id, at, category, category_name, taken, size }| {
        let text = format!(
            "The rule for members took {taken} of {size} products out of “{category_name}”."
        );
        Notice {
            change: Some(id),
            category: Some(category),
            ..Notice::new(NoticeKind::MassChange, id, at, text)
        }
    };
    Ok(notices::mass_removals(db, now - SHOWN_FOR).await?.into_iter().map(notice).collect())
}

pub fn failing_rules(ruled: &[RuledCategory], failures: &[Failure]) -> Vec<Notice> {
    let notice = |Failure { job, subject, since, error, problem, .. }: &Failure| {
        let category = ruled.iter().find(|it| it.id.as_ref() == subject)?;
        let recipe = category.recipe.clone().filter(|_| job == RuleKind::Recipe.as_ref());
        let text = match (&recipe, &category.rule) {
            (Some(_), _) => format!(
                "The recipe of “{}” fails, so its order is no longer kept fresh: {error}.",
                category.name
            ),
            (None, Some(_)) if job == RuleKind::Members.as_ref() => {
                format!(
                    "The rule for members of “{}” fails, so no product joins or leaves it: {error}.",
                    category.name
                )
            }
            _ => return None,
        };
        let notice = Notice::new(NoticeKind::RuleFailing, (job, subject), *since, text);
        let named =
            problem.as_ref().and_then(|it| it.facts.get("category")?.as_str()?.parse().ok());
        Some(Notice {
            category: Some(category.id.clone()),
            others: Vec::from_iter(named),
            recipe,
            ..notice
        })
    };
    failures.iter().filter_map(notice).collect()
}

/// A shop that is down fails for every category, so each kind of work gets one notice.
pub fn failing_sync(sync: &ShopSync, failures: &[Failure]) -> Vec<Notice> {
    let reading = format!("Reading from {}", sync.platform().unwrap_or_default());
    let works = [
        (health::FAILURE_JOB.into(), sync.platform().is_some(), reading.as_str(), 1),
        (
            DeliveryTarget::Shopify.failure_job(),
            sync.follows(Platform::Shopify),
            "Sending orders to Shopify",
            DELIVERY_ATTEMPTS,
        ),
        (
            DeliveryTarget::Webhook.failure_job(),
            sync.has_webhook(),
            "The webhook",
            DELIVERY_ATTEMPTS,
        ),
    ];
    let notice = |(job, is_set_up, work, attempts): (String, bool, &str, i32)| {
        let first =
            failures.iter().find(|it| is_set_up && it.job == job && it.attempts >= attempts)?;
        let category = first.subject.parse().ok().filter(|_| job != health::FAILURE_JOB);
        let text = format!("{work} fails: {}", first.error);
        Some(Notice { category, ..Notice::new(NoticeKind::SyncFailing, &job, first.since, text) })
    };
    works.into_iter().filter_map(notice).collect()
}

pub async fn held_removals(db: &Db) -> Result<Vec<Notice>> {
    let CatalogState { held, held_since, .. } = pulls::get(db, PullPart::Catalog).await?.state;
    let notice = |(Removals { products, collections, memberships }, since)| {
        let text = format!(
            "The shop lacks more than a fifth of what it had (products: {products}, collections: {collections}, \
             places in collections: {memberships}). Nothing is removed until someone agrees on the Shop page."
        );
        Notice::new(NoticeKind::SyncFailing, "held", since, text)
    };
    Ok(Vec::from_iter(held.zip(held_since).map(notice)))
}
