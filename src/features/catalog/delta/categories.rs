//! Matches a source's categories with existing ones, and generates ids for new ones.

use std::collections::{HashMap, HashSet};

use super::{ImportFlags, ImportOutcome};
use crate::{
    domain::{
        CategoryId,
        catalog::delta::{ListedCategory, category_key},
    },
    store::categories::Category,
};

/// Leaves room for a numeric suffix within an id's 200 bytes.
const MAX_STEM_BYTES: usize = 190;

pub struct CategoryTarget {
    pub id: CategoryId,
    pub listed: ListedCategory,
    /// Whether the id was generated, so that no category should have it yet.
    pub is_fresh: bool,
}

pub fn resolve(
    listed: Vec<ListedCategory>,
    existing: &[Category],
    flags: ImportFlags,
    outcome: &mut ImportOutcome,
) -> Vec<CategoryTarget> {
    let mut existing: Vec<_> = existing.iter().collect();
    // Of several with one name the last wins, so prefer one that is not deleted and has the id an import gives.
    existing.sort_by_cached_key(|known| {
        (!known.settings.deleted, known.id.as_ref() == stem(&known.settings.name))
    });
    let by_name: HashMap<_, _> =
        existing.iter().map(|known| (category_key(&known.settings.name), known)).collect();
    let named: HashSet<_> = listed.iter().filter_map(|category| category.id.clone()).collect();
    let mut ids = FreeIds {
        taken: existing.iter().map(|known| known.id.clone()).chain(named.iter().cloned()).collect(),
        tried: HashMap::new(),
    };

    let deleted = existing.iter().filter(|known| known.settings.deleted).map(|known| &known.id);
    let deleted: HashSet<_> = deleted.collect();

    let (mut targets, mut taken) = (Vec::new(), HashSet::new());
    for listed in listed {
        let id = match (&listed.id, by_name.get(&category_key(&listed.name))) {
            (Some(own), _) => own.clone(),
            // Two collections may share a name, but must not map to the same category.
            (None, Some(known)) if !named.contains(&known.id) && taken.insert(&known.id) => {
                known.id.clone()
            }
            (None, _) => ids.take(&listed.name),
        };
        // A shop lists every collection, wanted or not, so listing one does not restore its deleted category.
        let is_requested = !listed.is_collection && (listed.id.is_some() || listed.has_positions());
        if deleted.contains(&id) && !flags.restore && !is_requested {
            outcome.left_out += listed.members.len();
            continue;
        }
        let is_fresh = listed.id.is_none() && !taken.contains(&id);
        targets.push(CategoryTarget { id, listed, is_fresh });
    }
    targets
}

struct FreeIds {
    taken: HashSet<CategoryId>,
    /// The last numeric suffix tried for each stem.
    tried: HashMap<String, u32>,
}

impl FreeIds {
    fn take(&mut self, name: &str) -> CategoryId {
        let stem = stem(name);
        let number = self.tried.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let text = if *number == 1 { stem.clone() } else { format!("{stem}-{number}") };
            let id: CategoryId = text.parse().expect("a stem has only an id's characters");
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}

/// Makes a slug of the name: its words in lower case, joined by hyphens.
fn stem(name: &str) -> String {
    let key = category_key(name);
    let words = key.split(|c: char| c.is_ascii_punctuation() || !CategoryId::allows(c));
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches('-') {
        "" => "category".into(),
        stem => stem.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_an_id_of_its_own() {
        let mut ids = FreeIds { taken: HashSet::new(), tried: HashMap::new() };
        for (name, id) in [
            ("Tops > T-Shirts", "tops-t-shirts"),
            ("C 2", "c-2"),
            ("C++", "c"),
            ("C#", "c-3"),
            ("겨울 신상", "겨울-신상"),
            ("..", "category"),
            ("🎁", "category-2"),
            (&"é".repeat(300), &"é".repeat(95)),
        ] {
            assert_eq!(ids.take(name).as_ref(), id);
        }
    }
}
