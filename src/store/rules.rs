//! When categories' recipes, and their rules for members, are due; and whom a rule may move.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use strum::AsRefStr;
use tokio_postgres::Row;
use utoipa::ToSchema;

use super::{
    BATCH, Db, Result, Writer,
    categories::{CATEGORY, Category},
    failures::problem,
    jobs::DueQuery,
    names,
};
use crate::{
    domain::{Action, CategoryId, ProductId, Time, Version},
    refusal::Refusal,
};

/// The categories whose rule of this kind is new, on schedule, or behind a category that it depends on.
macro_rules! due {
    ($kind:literal, $rule:literal, $from:literal) => {
        DueQuery(concat!(
            "SELECT c.id AS subject, CASE WHEN run.rule IS DISTINCT FROM ",
            $rule,
            " OR EXISTS (
                 SELECT FROM unnest(run.sources, run.versions) seen (id, version)
                 WHERE (SELECT version FROM categories WHERE id = seen.id) <> seen.version
             ) THEN 'epoch' ELSE run.next_at END AS due_at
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
    "c.recipe || ':' || r.revision",
    "categories c JOIN recipes r ON r.id = c.recipe"
);
pub const MEMBERS_DUE: DueQuery = due!("members", "c.member_rule", "categories c");
/// Products have been written that the rules for members have not seen.
pub const PRODUCTS_DUE: DueQuery = DueQuery(
    "SELECT '' AS subject, 'epoch'::timestamptz AS due_at FROM matched_catalog
     WHERE version < (SELECT max(version) FROM catalog_changes)
       AND EXISTS (SELECT FROM categories WHERE member_rule IS NOT NULL AND NOT deleted)",
);

/// Named as its job is.
#[derive(Debug, Clone, Copy, AsRefStr)]
#[strum(serialize_all = "snake_case")]
pub enum RuleKind {
    Recipe,
    Members,
}

/// What a rule knew when it last ran.
#[derive(Debug, Clone)]
pub struct RuleRun {
    pub rule: String,
    /// The categories that it depends on.
    pub versions: BTreeMap<CategoryId, Version>,
    pub next_at: Option<Time>,
}

/// How a product stands with a category's rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MembershipOrigin {
    AddedByRule,
    /// Added or removed by someone else.
    DecidedByOthers,
}

pub async fn last_run(db: &Db, category: &CategoryId, kind: RuleKind) -> Result<Option<RuleRun>> {
    let sql =
        "SELECT rule, sources, versions, next_at FROM rule_runs WHERE (category, kind) = ($1, $2)";
    Ok(db.query_opt(sql, &[category, &kind.as_ref()]).await?.map(|row| {
        let versions = row
            .get::<_, Vec<CategoryId>>(1)
            .into_iter()
            .zip(row.get::<_, Vec<Version>>(2))
            .collect();
        RuleRun { rule: row.get(0), versions, next_at: row.get(3) }
    }))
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

/// So that a rule that is set again runs again.
pub async fn delete_run(db: &Writer, category: &CategoryId, kind: RuleKind) -> Result<()> {
    db.execute(
        "DELETE FROM rule_runs WHERE (category, kind) = ($1, $2)",
        &[category, &kind.as_ref()],
    )
    .await
}

/// The categories that have a recipe or a rule for members.
pub async fn categories(db: &Db) -> Result<Vec<Category>> {
    let sql = format!(
        "SELECT {CATEGORY} FROM categories
         WHERE (recipe IS NOT NULL OR member_rule IS NOT NULL) AND NOT deleted ORDER BY id"
    );
    Ok(db.query(&sql, &[]).await?.iter().map(Category::read).collect())
}

/// Whether a change after this version did one of these things.
pub async fn has_action_since(
    db: &Db,
    category: &CategoryId,
    after: Version,
    actions: &[Action],
) -> Result<bool> {
    let sql = "SELECT FROM changes WHERE category = $1 AND version > $2 AND (actions && $3) IS TRUE LIMIT 1";
    Ok(db.query_opt(sql, &[category, &after, &actions]).await?.is_some())
}

/// The products that have joined or left a category after a version.
pub async fn joined_or_left(
    db: &Db,
    category: &CategoryId,
    after: Version,
) -> Result<Vec<ProductId>> {
    let sql = "SELECT DISTINCT product FROM ranking_history
               WHERE category = $1 AND version > $2 AND action IN ('add', 'remove')";
    Ok(db.query(sql, &[category, &after]).await?.iter().map(|row| row.get(0)).collect())
}

/// For each of these categories and products that have a tie. A removal counts as someone's decision
/// if it was made by hand or by a plan, or undid what the rule or a redo did.
pub async fn membership_origins(
    db: &Db,
    categories: &[CategoryId],
    products: &[ProductId],
) -> Result<HashMap<(CategoryId, ProductId), MembershipOrigin>> {
    let sql = "SELECT m.category, product, score IS NOT NULL AND c.source IS NOT DISTINCT FROM 'rule'
               FROM members m LEFT JOIN LATERAL (
                   SELECT source, name, undoes FROM changes
                   WHERE (category, version) = (m.category, CASE WHEN score IS NULL THEN m.version ELSE added_in END)
                   OFFSET 0) c ON true
               WHERE product = ANY ($2) AND (m.category = ANY ($1)) IS TRUE
                 AND (score IS NOT NULL OR c.name IS NULL AND (c.source IN ('edit', 'plan_start')
                      OR c.source = 'undo' AND (SELECT source FROM changes WHERE id = c.undoes LIMIT 1) IN ('rule', 'undo')))";
    let mut membership_origins = HashMap::new();
    for products in products.chunks(BATCH) {
        let rows = db.query(sql, &[&categories, &products]).await?;
        membership_origins.extend(rows.iter().map(|row| {
            (
                (row.get(0), row.get(1)),
                if row.get(2) {
                    MembershipOrigin::AddedByRule
                } else {
                    MembershipOrigin::DecidedByOthers
                },
            )
        }));
    }
    Ok(membership_origins)
}

/// The last version of the catalog that the rules have seen, and the last there is.
pub async fn catalog_versions(db: &Db) -> Result<(Version, Version)> {
    let sql = "SELECT version, (SELECT coalesce(max(version), 0) FROM catalog_changes) FROM matched_catalog";
    let rows = db.query(sql, &[]).await?;
    Ok((rows[0].get(0), rows[0].get(1)))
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

/// Why each category's recipe or rule is failing, if it is.
pub async fn failures(db: &Db) -> Result<HashMap<CategoryId, RuleFailure>> {
    let sql = "SELECT id, error, problem FROM job_failures JOIN categories ON id = subject
               WHERE NOT deleted AND (job = 'recipe' AND recipe IS NOT NULL OR job = 'members' AND member_rule IS NOT NULL)";
    let read = |row: &Row| (row.get(0), RuleFailure { error: row.get(1), problem: problem(row) });
    let mut failures: HashMap<_, _> = db.query(sql, &[]).await?.iter().map(read).collect();
    names::add(db, failures.values_mut().flat_map(|failure| &mut failure.problem)).await;
    Ok(failures)
}
