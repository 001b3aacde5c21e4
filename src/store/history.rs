//! The `ranking_history` table. Members are written only here, from the history rows.

use std::{
    collections::{HashSet, VecDeque},
    ops::RangeInclusive,
    sync::LazyLock,
};

use tokio_postgres::Row;

use super::{
    BATCH, Db, Error, Result, Writer, changes,
    changes::CHANGE,
    column,
    connection::Params,
    members::{MEMBER, STATE},
    qualify,
    row::{FromRow, from_row},
    unnest_columns,
};
use crate::domain::{
    Action, CategoryId, Change, Entry, Hold, ProductId, State, Time, Version,
    history::{chain::Hash, change::LaterEdit},
};

/// The columns of a history row, apart from its change's key and its member's state.
pub(super) const LINE: &str =
    "line, product, action, also, from_position, to_position, old_score, new_score, away_after";

from_row! { Entry {
    product, action, also, from: "from_position", to: "to_position", old_score, new_score,
    state: State, away: "away_after",
} }
from_row! { LaterEdit { change: "id", version, actor, plan, at, product, actions } }

/// Writes a change's history rows and, from those very rows, its members.
pub(super) async fn append(
    db: &Writer,
    change: &Change,
    crowded: &HashSet<ProductId>,
) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        let (entries, new_state) =
            (unnest_columns(&format!("{LINE}, {STATE}"), 3), qualify("excluded", STATE));
        format!(
            "WITH written AS (
                 INSERT INTO ranking_history (category, version, {LINE}, {STATE})
                 SELECT $1, $2, line, product, action, string_to_array(also, ','), from_position,
                        to_position, old_score, new_score, away_after, {STATE}
                 FROM ({entries}) entry
                 RETURNING line, product, new_score, away_after, {STATE})
             INSERT INTO members (category, version, crowded, away_after, {MEMBER})
             SELECT $1, $2, line = ANY ($27), away_after, product, new_score, {STATE} FROM written
             ON CONFLICT (product, category) DO UPDATE
             SET (score, version, away_after, {STATE}) = (excluded.score, excluded.version, excluded.away_after, {new_state}),
                 crowded = excluded.crowded OR (members.crowded AND members.score = excluded.score) IS TRUE"
        )
    });
    for (entries, first_line) in change.entries.chunks(BATCH).zip((1_i32..).step_by(BATCH)) {
        let lines: Vec<_> = (first_line..).take(entries.len()).collect();
        let crowded_lines: Vec<_> = (entries.iter().zip(&lines))
            .filter_map(|(entry, line)| crowded.contains(&entry.product).then_some(line))
            .collect();
        let params: Params = &[
            &change.category,
            &change.version,
            &lines,
            &column(entries, |entry| &entry.product),
            &column(entries, |entry| entry.action),
            &column(entries, Entry::also_joined),
            &column(entries, |entry| entry.from),
            &column(entries, |entry| entry.to),
            &column(entries, |entry| entry.old_score),
            &column(entries, |entry| entry.new_score),
            &column(entries, |entry| entry.away.as_ref()),
            &column(entries, |entry| entry.state.availability.in_stock),
            &column(entries, |entry| entry.state.availability.published),
            &column(entries, |entry| entry.state.pin.map(|pin| pin.position)),
            &column(entries, |entry| entry.state.pin.and_then(|pin| pin.until)),
            &column(entries, |entry| entry.state.hide.is_some()),
            &column(entries, |entry| entry.state.hide.and_then(|hide| hide.until)),
            &column(entries, |entry| entry.state.provenance.added.known()),
            &column(entries, |entry| entry.state.provenance.placed.known()),
            &column(entries, |entry| entry.state.provenance.pinned.known()),
            &column(entries, |entry| entry.state.provenance.hidden.known()),
            &column(entries, |entry| entry.state.hold.map(|_| true)),
            &column(entries, |entry| entry.state.hold.and_then(Hold::until_micros)),
            &column(entries, |entry| entry.state.provenance.held.known()),
            &column(entries, |entry| entry.state.put_last.then_some(true)),
            &column(entries, |entry| entry.state.owed),
            &crowded_lines,
        ];
        db.defer(&SQL, params).await?;
    }
    Ok(())
}

/// Returns the edits after a version, except those `seen`, that have one of these actions, newest first. If `products` is
/// `None`, all count. Recipes, rules, pulls and imports that set no order are left out, as people's edits override them.
pub async fn edits_since(
    db: &Db,
    category: &CategoryId,
    (after, seen): (Version, &[Version]),
    products: Option<&[ProductId]>,
    actions: &[Action],
    limit: Option<i64>,
) -> Result<Vec<LaterEdit>> {
    let sql = "SELECT id, version, actor, plan, at, product, action || also AS actions
               FROM ranking_history JOIN changes USING (category, version)
               WHERE category = $1 AND version > $2 AND version <> ALL ($6) AND ($3 IS NULL OR product = ANY ($3))
                 AND (action || also) && $4 AND source NOT IN ('recipe', 'rule')
                 AND (source IN ('import', 'shopify', 'medusa', 'vendure') AND request !~ '\"op\":\"(move|swap|arrange|reorder)\"') IS NOT TRUE
               ORDER BY version + 0 DESC LIMIT $5";
    db.query(sql, &[category, &after, &products, &actions, &limit, &seen]).await?.all()
}

/// Reads a category's changes with their entries and stored hashes, oldest first and one at a time.
/// It needs a transaction, and must be closed before another is opened in that transaction.
pub struct Chain<'a> {
    changes: RowCursor<'a>,
    entries: RowCursor<'a>,
}

impl<'a> Chain<'a> {
    pub async fn open(
        db: &'a Db,
        category: &CategoryId,
        versions: RangeInclusive<Version>,
    ) -> Result<Self> {
        let open = async |name: &'static str, columns: String, table: &str, order: &str| {
            let sql = format!(
                "SELECT {columns} FROM {table}
                 WHERE category = $1 AND version BETWEEN $2 AND $3 ORDER BY {order}"
            );
            db.declare(name, &sql, &[category, versions.start(), versions.end()]).await?;
            Result::<_>::Ok(RowCursor { db, name, rows: VecDeque::new(), is_exhausted: false })
        };
        Ok(Self {
            changes: open(
                "chain_changes",
                format!("{CHANGE}, request, actions, hash"),
                "changes",
                "version",
            )
            .await?,
            entries: open(
                "chain_entries",
                format!("version, {LINE}, {STATE}"),
                "ranking_history",
                "version, line",
            )
            .await?,
        })
    }

    /// Yields each change with its stored hash.
    pub async fn next(&mut self) -> Result<Option<(Change, Hash)>> {
        let Some(row) = self.changes.next_up_to(Version(i64::MAX)).await? else {
            return Ok(None);
        };
        let version = row.get("version");
        let unreadable = || Error::Unreadable(version);
        let mut change = changes::read_with_request(&row).map_err(|_| unreadable())?;
        while let Some(row) = self.entries.next_up_to(version).await? {
            let entry = read_checked_entry(&row, version, change.entries.len() as i32 + 1);
            change.entries.push(entry.ok_or_else(unreadable)?);
        }
        let hash = row
            .try_get("hash")
            .ok()
            .filter(|_| row.try_get("actions").ok() == Some(change.actions()));
        Ok(Some((change, hash.ok_or_else(unreadable)?)))
    }

    /// Closes the cursors. Returns the version of the first history row that belongs to no change.
    pub async fn close(mut self) -> Result<Option<Version>> {
        let orphan =
            self.entries.next_up_to(Version(i64::MAX)).await?.map(|row| row.get("version"));
        for cursor in [self.changes, self.entries].iter().filter(|cursor| !cursor.is_exhausted) {
            cursor.db.batch_execute(&format!("CLOSE {}", cursor.name)).await?;
        }
        Ok(orphan)
    }
}

/// Returns `None` if the row is unreadable, is out of sequence, or has a value that its entry would omit.
fn read_checked_entry(row: &Row, version: Version, line: i32) -> Option<Entry> {
    let [pin_until, hidden_until] =
        ["pin_until", "hidden_until"].map(|column| row.try_get::<_, Option<Time>>(column).ok());
    let ends = (pin_until?, hidden_until?, row.try_get("held_until").ok()?);
    let entry = Entry::from_row(row).ok()?;
    let State { pin, hide, hold, .. } = entry.state;
    let shown = (
        pin.and_then(|pin| pin.until),
        hide.and_then(|hide| hide.until),
        hold.and_then(Hold::until_micros),
    );
    ((row.get("version"), row.get("line"), ends) == (version, line, shown)).then_some(entry)
}

struct RowCursor<'a> {
    db: &'a Db,
    name: &'static str,
    rows: VecDeque<Row>,
    is_exhausted: bool,
}

impl RowCursor<'_> {
    async fn next_up_to(&mut self, version: Version) -> Result<Option<Row>> {
        if self.rows.is_empty() && !self.is_exhausted {
            self.rows = self.db.fetch(self.name).await?.0.into();
            self.is_exhausted = self.rows.is_empty();
        }
        Ok(self.rows.pop_front_if(|row| row.get::<_, Version>("version") <= version))
    }
}
