//! Reads what a category's changes did to its served order, for the reports that replay them.

use std::{collections::HashMap, mem::take, ops::Range};

use futures_util::try_join;
use tokio_postgres::Row;

use super::{
    Db, Error, Result,
    changes::{CHANGE, read_with_request},
    members::HAS_PLACE,
    past_orders::rows_at,
    row::FromRow,
};
use crate::domain::{
    Availability, CategoryId, Change, Hide, Pin, SoldOut, State, Time, Version,
    history::effect::{Effect, EffectRow},
};

/// What an [`EffectRow`] is read from, after its score. The index `ranking_history_states` has them all.
const SHOWN: &str = "product, away_after IS NOT NULL, in_stock, published, pin, pin_until, hidden";

#[derive(Clone, Copy)]
pub enum Moves {
    Included,
    /// Most rows are moves. Without them, a replay still has who is served and in which lane, but not in what order.
    Skipped,
}

/// Its columns are taken by position, as finding them by name would be much of a report's time.
impl FromRow for EffectRow {
    const WIDTH: usize = 8;

    fn from_columns(row: &Row, first: usize) -> Result<Self> {
        let (score, product, is_away, in_stock, published) = FromRow::from_columns(row, first)?;
        let (pin, until, is_hidden): (Option<_>, _, bool) = FromRow::from_columns(row, first + 5)?;
        let state = State {
            pin: pin.map(|position| Pin { position, until }),
            hide: is_hidden.then_some(Hide { until: None }),
            ..State::new(Availability { in_stock, published })
        };
        Ok(Self { product, score, is_away, state })
    }
}

/// Returns a row for each member and absentee that a category had at a version.
pub async fn rows_in_force(
    db: &Db,
    category: &CategoryId,
    version: Version,
) -> Result<Vec<EffectRow>> {
    db.query(&rows_at(&format!("score, {SHOWN}"), HAS_PLACE), &[category, &version]).await?.all()
}

/// Passes on the effects of the changes during a span, oldest first. `first` is the version in force at its start.
/// Returns the one in force at its end. It must run in a snapshot.
pub async fn during(
    db: &Db,
    category: &CategoryId,
    (first, span): (Version, &Range<Time>),
    moves: Moves,
    mut apply: impl FnMut(&mut Effect),
) -> Result<Version> {
    // Versions have no gaps and times rise with them, so the index on times has all that is needed.
    let times = "SELECT ARRAY(SELECT at FROM changes WHERE category = $1 AND at > $2 AND at <= $3 ORDER BY at)";
    let settings = "SELECT version, sold_out FROM changes WHERE category = $1 AND version > $2 AND name IS NOT NULL ORDER BY version";
    let (times, settings) = try_join!(
        async { db.query(times, &[category, &span.start, &span.end]).await?.one::<Vec<Time>>() },
        async { db.query(settings, &[category, &first]).await?.all::<(Version, SoldOut)>() },
    )?;
    let last = Version(first.0 + times.len() as i64);
    let effect = |version: Version, sold_out, rows| {
        let at = times.get((version.0 - first.0 - 1) as usize).ok_or(Error::Unreadable(version));
        at.map(|&at| Effect { version, at, sold_out, rows })
    };

    let mut settings = settings.into_iter().peekable();
    let mut pass_on = |version: Version, rows: Vec<EffectRow>| -> Result<()> {
        while let Some((earlier, sold_out)) = settings.next_if(|(it, _)| *it <= version) {
            apply(&mut effect(earlier, Some(sold_out), vec![])?);
        }
        if !rows.is_empty() {
            apply(&mut effect(version, None, rows)?);
        }
        Ok(())
    };
    let wanted = match moves {
        Moves::Included => "true",
        Moves::Skipped => "(action NOT IN ('move', 'swap', 'respace') OR also <> '{}')",
    };
    let sql = format!(
        "SELECT version, new_score, {SHOWN} FROM ranking_history
         WHERE category = $1 AND version > $2 AND version <= $3 AND {wanted} ORDER BY version"
    );
    let (mut open, mut rows) = (first, Vec::new());
    let read = |row: &Row| {
        let (version, row) = FromRow::from_row(row)?;
        if version != open {
            pass_on(std::mem::replace(&mut open, version), take(&mut rows))?;
        }
        rows.push(row);
        Ok(())
    };
    db.for_each(&sql, &[category, &first, &last], read).await?;
    pass_on(open, rows)?;
    pass_on(last, vec![]).map(|()| last)
}

/// Returns the changes after a version that may have begun or ended a pin, without entries. A plan's end has its request.
pub async fn pinning_changes(
    db: &Db,
    category: &CategoryId,
    (after, until): (Version, Time),
) -> Result<HashMap<Version, Change>> {
    let sql = format!(
        "SELECT {CHANGE}, CASE WHEN source = 'plan_end' THEN request END AS request FROM changes
         WHERE category = $1 AND version > $2 AND at <= $3 AND actions && '{{pin,unpin,add,remove}}'"
    );
    let changes = db.query(&sql, &[category, &after, &until]).await?.map(read_with_request)?;
    Ok(changes.into_iter().map(|change| (change.version, change)).collect())
}
