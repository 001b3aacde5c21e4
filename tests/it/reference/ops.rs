//! Random operations that are valid on a list.

use std::collections::BTreeSet;

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{HOUR, list::List};

/// `outside` are the products that may be added. Without any, none is removed either.
pub fn random_op(random: &mut StdRng, list: &List, outside: Option<&[String]>) -> Value {
    let members = list.members();
    let mut some = |from: &[String], most: usize| {
        let count = random.random_range(1..=most);
        from.sample(random, count).cloned().collect::<Vec<_>>()
    };
    let decided =
        list.items.iter().filter(|it| it.pin.is_some() || it.hide.is_some() || it.hold.is_some());
    let (block, arranged) = (some(&members, 3), some(&members, 5));
    let (added, decided) = (
        some(outside.unwrap_or_default(), 2),
        some(&Vec::from_iter(decided.map(|it| it.id.clone())), 4),
    );
    let removed = some(
        &Vec::from_iter(
            list.items
                .iter()
                .map(|it| &it.id)
                .chain(&list.removed)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .cloned(),
        ),
        2,
    );
    let until =
        random.random_bool(0.3).then(|| list.now + HOUR / 2 + HOUR * random.random_range(0..30));
    match random.random_range(0..24) {
        0..=1 if !added.is_empty() => json!({"op": "add", "products": added}),
        2 if !added.is_empty() => {
            let to =
                Some(random_place(random, &members, &added)).filter(|to| to.get("by").is_none());
            json!({"op": "add", "products": added, "to": to})
        }
        3 if outside.is_some() && members.len() > 3 => json!({"op": "remove", "products": removed}),
        4..=5 if !decided.is_empty() => json!({"op": "release", "products": decided}),
        6 if !decided.is_empty() => json!({"op": "unpin", "product": decided[0]}),
        7 if !decided.is_empty() => json!({"op": "show", "products": decided}),
        kind if kind == 8 || members.is_empty() => {
            json!({"op": "sort", "by": "price", "order": (["asc", "desc"].choose(random))})
        }
        9 => json!({"op": "copy", "from": "file"}),
        10 if block.len() > 1 => json!({"op": "swap", "a": block[0], "b": block[1]}),
        11 => json!({"op": "arrange", "products": arranged}),
        12..=13 => {
            // A pin that ends has a position of its own, as one that has expired displaces no other.
            let own = 5 + block[0][1..].parse::<usize>().unwrap();
            json!({"op": "pin", "product": block[0], "position": until.map_or(random.random_range(1..5), |_| own), "until": until})
        }
        14 => json!({"op": "hide", "products": block[..1], "until": until}),
        15..=16 => json!({"op": "hold", "products": block, "until": until}),
        _ => json!({"op": "move", "to": random_place(random, &members, &block), "products": block}),
    }
}

pub fn random_place(random: &mut StdRng, members: &[String], block: &[String]) -> Value {
    let anchor = members.choose(random).filter(|anchor| !block.contains(anchor));
    let reach = members.len() as i64 + 2;
    match (random.random_range(0..7), anchor) {
        (0, _) => json!("top"),
        (1, _) => json!("bottom"),
        (2, _) => json!({"by": random.random_range(-reach..reach)}),
        (3, Some(anchor)) => json!({"before": anchor}),
        (4, Some(anchor)) => json!({"after": anchor}),
        _ => json!({"position": random.random_range(-1..reach)}),
    }
}
