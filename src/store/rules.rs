//! Tracks when categories' recipes and member rules are due, and which products a rule may add or remove.

use std::{
    collections::{BTreeMap, HashMap},
    iter::zip,
};

use serde::Serialize;
use strum::AsRefStr;
use utoipa::ToSchema;

use super::{
    BATCH, Db, Result, Writer,
    categories::{CATEGORY, Category},
    failures::problem,
    jobs::DueQuery,
    names, origins,
    row::from_row,
};
use crate::{
    domain::{Action, CategoryId, ProductId, Time, Version},
    refusal::Refusal,
};

/// Selects the categories whose rule of this kind is new, is scheduled, or depends on a category that changed.
macro_rules! due {
    ($kind:literal, $rule:literal, $from:literal) => {
        DueQuery(concat!(
            "SELECT c.id AS subject, CASE WHEN run.rule IS DISTINCT FROM ",
            $rule,
            " OR EXISTS (
                 SELECT FROM unnest(run.sources, run.versions) seen (id, version)
                 WHERE (SELECT version FROM categories WHERE id = seen.id) <> seen.version
             ) OR run.next_at > now() + interval '2 days' THEN 'epoch' ELSE run.next_at END AS due_at
             FROM ",
            $from,
            " LEFT JOIN rule_runs run ON (run.category, run.kind) = (c.id, '",
            $kind,
            "')
             WHERE NOT c.deleted AND ",
            $rule,
            " IS NOT NULL ORDER BY 2"
        ))
    };
}

pub const RECIPES_DUE: DueQuery = due!(
    "recipe",
    "concat_ws(':', r.id, r.revision, o.plan)",
    "categories c LEFT JOIN ordering_plans o ON o.category = c.id
     JOIN recipes r ON r.id = CASE WHEN o.plan IS NULL THEN c.recipe ELSE o.recipe END"
);
pub const MEMBERS_DUE: DueQuery = due!("members", "c.member_rule", "categories c");
/// Selects one row if products have been written since the member rules last ran.
pub const PRODUCTS_DUE: DueQuery = DueQuery(
    "SELECT '' AS subject, 'epoch'::timestamptz AS due_at FROM matched_catalog
     WHERE version < (SELECT max(version) FROM catalog_changes)
       AND EXISTS (SELECT FROM categories WHERE member_rule IS NOT NULL AND NOT deleted)",
);

/// Each kind has the same name as the job that runs it.
#[derive(Debug, Clone, Copy, AsRefStr)]
#[strum(serialize_all = "snake_case")]
pub enum RuleKind {
    Recipe,
    Members,
}

/// The inputs that a rule had when it last ran.
#[derive(Debug, Clone)]
pub struct RuleRun {
    pub rule: String,
    /// The version of each category that the rule depends on.
    pub versions: BTreeMap<CategoryId, Version>,
    pub next_at: Option<Time>,
}

/// Who decided whether a product is in a category that has a member rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MembershipOrigin {
    AddedByRule,
    /// Something other than the rule added or removed the product.
    DecidedByOthers,
}

from_row! { |row| RuleRun {
    rule, next_at,
    versions = zip::<Vec<_>, Vec<_>>(row.try_get("sources")?, row.try_get("versions")?).collect(),
} }

pub async fn last_run(db: &Db, category: &CategoryId, kind: RuleKind) -> Result<Option<RuleRun>> {
    let sql =
        "SELECT rule, sources, versions, next_at FROM rule_runs WHERE (category, kind) = ($1, $2)";
    db.query(sql, &[category, &kind.as_ref()]).await?.optional()
}

pub async fn save_run(
    db: &Writer,
    category: &CategoryId,
    kind: RuleKind,
    run: &RuleRun,
) -> Result<()> {
    let sql = "WITH mended AS (DELETE FROM job_failures WHERE (job, subject) = ($2, $1))
               INSERT INTO rule_runs (category, kind, rule, sources, versions, next_at) VALUES ($1, $2, $3, $4, $5, $6)
               ON CONFLICT (category, kind) DO UPDATE SET rule = $3, sources = $4, versions = $5, next_at = $6";
    let (sources, versions): (Vec<&CategoryId>, Vec<Version>) = run.versions.iter().unzip();
    db.execute(sql, &[category, &kind.as_ref(), &run.rule, &sources, &versions, &run.next_at]).await
}

/// Deletes a rule's last run, so that the rule runs again if it is set again.
pub async fn delete_run(db: &Writer, category: &CategoryId, kind: RuleKind) -> Result<()> {
    db.execute(
        "DELETE FROM rule_runs WHERE (category, kind) = ($1, $2)",
        &[category, &kind.as_ref()],
    )
    .await
}

/// Returns the categories that have a recipe or a member rule.
pub async fn categories(db: &Db) -> Result<Vec<Category>> {
    let sql = format!(
        "SELECT {CATEGORY} FROM categories
         WHERE (recipe IS NOT NULL OR member_rule IS NOT NULL) AND NOT deleted ORDER BY id"
    );
    db.query(&sql, &[]).await?.all()
}

/// Returns whether a change after this version has one of these actions.
pub async fn has_action_since(
    db: &Db,
    category: &CategoryId,
    after: Version,
    actions: &[Action],
) -> Result<bool> {
    let sql = "SELECT FROM changes WHERE category = $1 AND version > $2 AND (actions && $3) IS TRUE LIMIT 1";
    Ok(!db.query(sql, &[category, &after, &actions]).await?.is_empty())
}

/// Returns the products that joined or left a category after a version. Taking a change back may alter who
/// added or removed a product, so its rows count too, and those of what it takes back.
pub async fn joined_or_left(
    db: &Db,
    category: &CategoryId,
    after: Version,
) -> Result<Vec<ProductId>> {
    let sql = "SELECT product FROM ranking_history WHERE category = $1 AND version > $2 AND action IN ('add', 'remove')
               UNION SELECT product FROM ranking_history WHERE category = $1 AND version = ANY (ARRAY(
                   SELECT unnest(ARRAY[undo.version, undone.version]) FROM changes undo
                       JOIN changes undone ON (undone.id, undone.category) = (undo.undoes, $1)
                   WHERE undo.category = $1 AND undo.version > $2 AND undo.undoes IS NOT NULL
                   UNION SELECT original FROM listed_reversals WHERE category = $1 AND version > $2))";
    db.query(sql, &[category, &after]).await?.all()
}

/// Returns who decided each membership of these products in these categories. Only a removal by hand counts.
pub async fn membership_origins(
    db: &Db,
    categories: &[CategoryId],
    products: &[ProductId],
) -> Result<HashMap<(CategoryId, ProductId), MembershipOrigin>> {
    let sql = &format!(
        "SELECT m.category, product, score IS NOT NULL AND EXISTS (
                    SELECT FROM changes WHERE (category, version) = (m.category, m.added_in) AND source = 'rule')
         FROM members m WHERE product = ANY ($2) AND (m.category = ANY ($1)) IS TRUE AND (score IS NOT NULL OR {})",
        origins::removed_by_hand()
    );
    use MembershipOrigin::{AddedByRule, DecidedByOthers};
    let mut origins = HashMap::new();
    for products in products.chunks(BATCH) {
        for (member, by_rule) in db.query(sql, &[&categories, &products]).await?.all()? {
            origins.insert(member, if by_rule { AddedByRule } else { DecidedByOthers });
        }
    }
    Ok(origins)
}

/// Returns the last catalog version that the member rules have seen, and the latest one.
pub async fn catalog_versions(db: &Db) -> Result<(Version, Version)> {
    let sql = "SELECT version, (SELECT coalesce(max(version), 0) FROM catalog_changes) FROM matched_catalog";
    db.query(sql, &[]).await?.one()
}

pub async fn save_matched_version(db: &Writer, version: Version) -> Result<()> {
    db.execute("UPDATE matched_catalog SET version = $1", &[&version]).await
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct RuleFailure {
    /// Why its recipe, or its rule for members, is failing.
    #[schema(required)]
    pub error: Option<String>,
    /// The refusal behind `error`, if there was one.
    pub problem: Option<Refusal>,
}

from_row! { |row| RuleFailure { error, problem = problem(row) } }

/// Why each category's recipe or rule is failing, if it is.
pub async fn failures(db: &Db) -> Result<HashMap<CategoryId, RuleFailure>> {
    let sql = "SELECT id, error, problem FROM job_failures JOIN categories ON id = subject
               WHERE NOT deleted AND (job = 'recipe' AND (recipe IS NOT NULL OR id IN (SELECT category FROM ordering_plans))
                                      OR job = 'members' AND member_rule IS NOT NULL)";
    let mut failures: HashMap<_, RuleFailure> = db.query(sql, &[]).await?.collect()?;
    names::add(db, failures.values_mut().flat_map(|failure| &mut failure.problem)).await;
    Ok(failures)
}
