//! SQL filters for the served lanes. They are generated from [`State::lane`], so they cannot differ from it.

use crate::domain::{Availability, Hide, Lane, Pin, Position, SoldOut, State};

/// Builds SQL that tests whether a member's row is in a served lane, or in any if `lane` is `None`.
pub fn filter(lane: Option<Lane>, sold_out: SoldOut) -> String {
    let cases = (0..16).map(|bits| [1, 2, 4, 8].map(|bit| bits & bit != 0));
    let matching = cases.filter(|&[published, in_stock, hidden, pinned]| {
        let actual = State {
            hide: hidden.then_some(Hide { until: None }),
            pin: pinned.then_some(Pin { position: Position(1), until: None }),
            ..State::new(Availability { in_stock, published })
        }
        .lane(sold_out);
        lane.map_or(actual.is_some(), |lane| actual == Some(lane))
    });
    let tests = matching.map(|[published, in_stock, hidden, pinned]| {
        let pin = if pinned { "pin IS NOT NULL" } else { "pin IS NULL" };
        format!(
            " OR published = {published} AND in_stock = {in_stock} AND hidden = {hidden} AND {pin}"
        )
    });
    format!("(false{})", tests.collect::<String>())
}
