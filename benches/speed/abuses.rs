//! What others notice of a caller who takes all that it can.

use crate::{
    measure::Target::AtMost,
    siege::{Abuse, Siege},
};

const ROUNDS: usize = 500;

fn p99(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() * 99 / 100]
}

pub async fn beside_a_quiet_shop() {
    let siege = Siege::lay(100_000).await;
    let quiet = siege.endure(None, 2 * ROUNDS).await;
    let (pages, moves) = (p99(quiet.pages), p99(quiet.moves));
    for abuse in Abuse::ALL {
        let toll = siege.endure(Some(abuse), ROUNDS).await;
        AtMost(10.0).ratio(
            &format!("{abuse:?}: an uncached page's p99 in ms"),
            p99(toll.pages),
            pages,
        );
        AtMost(10.0).ratio("  a signed-in move's", p99(toll.moves), moves);
        AtMost(38.0).figure("  connections to Postgres", toll.connections as f64);
    }
}
