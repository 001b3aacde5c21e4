//! No caller can starve another.

use crate::siege::{Abuse, Siege};

/// As `docs/limits.md` has it.
const CONNECTIONS: i64 = 50;

#[tokio::test(flavor = "multi_thread")]
async fn pages_and_moves_succeed_through_each_abuse() {
    let siege = Siege::lay(20_000).await;
    for abuse in Abuse::ALL {
        let toll = siege.endure(Some(abuse), 150).await;
        println!("{abuse:?}: {} connections", toll.connections);
        assert!((1..=CONNECTIONS).contains(&toll.connections), "{abuse:?}: {}", toll.connections);
    }
    siege.app.stores_agree("calm").await;
}
