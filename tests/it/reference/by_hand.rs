//! A test leaves alone what people have decided since it began.

use serde_json::{Value, json};

use super::{
    category::{is, named},
    list::List,
};

const ASPECTS: [&str; 4] =
    ["add append move swap arrange remove", "pin unpin", "hide show", "hold release"];

pub fn not_overruled(op: &Value, by_hand: &[Value]) -> Option<Value> {
    let rivals =
        by_hand.iter().filter(|it| ASPECTS.iter().any(|kinds| is(it, kinds) && is(op, kinds)));
    let (decided, all, mut op) = (Vec::from_iter(rivals.flat_map(named)), named(op), op.clone());
    let free = Vec::from_iter(all.iter().filter(|id| !decided.contains(id)));
    match op.get_mut("products") {
        Some(products) if !free.is_empty() => *products = json!(free),
        _ if free.len() < all.len() => return None,
        _ => {}
    }
    Some(op)
}

/// The positions of the members that people have placed, and not released.
pub fn hand_places(list: &List, by_hand: &[Value]) -> Vec<(usize, String)> {
    let is_placed = |(_, id): &(usize, String)| {
        let mut steps = by_hand.iter().filter(|it| named(it).contains(id));
        let last = steps.rfind(|it| is(it, "add move swap arrange release remove"));
        last.is_some_and(|it| !is(it, "release remove"))
    };
    (1..).zip(list.members()).filter(is_placed).collect()
}

pub fn moves_to(places: &[(usize, String)]) -> Vec<Value> {
    let all = Vec::from_iter(places.iter().map(|(_, id)| id));
    let away = (all.len() > 1).then(|| json!({"op": "move", "products": all, "to": "bottom"}));
    let back = |(position, id): &(usize, String)| json!({"op": "move", "products": [id], "to": {"position": position}});
    away.into_iter().chain(places.iter().map(back)).collect()
}
