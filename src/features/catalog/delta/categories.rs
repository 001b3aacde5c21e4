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

/// Finds categories by the names that a source gives them.
pub struct CategoryNames<'a> {
    /// By the key of its present name.
    current: HashMap<String, &'a Category>,
    /// By the key of a name that an import has found it by.
    aliases: HashMap<String, &'a Category>,
}

impl<'a> CategoryNames<'a> {
    pub fn new(existing: &'a [Category], aliases: &[(String, CategoryId)]) -> Self {
        let by_id: HashMap<_, _> = existing.iter().map(|known| (&known.id, known)).collect();
        let aliases =
            aliases.iter().filter_map(|(name, id)| Some((category_key(name), *by_id.get(id)?)));
        let mut existing: Vec<_> = existing.iter().collect();
        // Of several with one name the last wins, so prefer one that is not deleted and has the id an import gives.
        existing.sort_by_cached_key(|known| {
            (!known.settings.deleted, known.id.as_ref() == stem(&known.settings.name))
        });
        let current = existing.into_iter().map(|known| (category_key(&known.settings.name), known));
        Self { current: current.collect(), aliases: aliases.collect() }
    }

    /// An alias comes before a present name, so that renaming a category here changes no import.
    fn find(&self, key: &str) -> Option<&'a Category> {
        let found = [self.aliases.get(key), self.current.get(key)].into_iter().flatten();
        found.copied().min_by_key(|known| known.settings.deleted)
    }

    /// The names that have led to these targets, and that are not their aliases yet.
    pub fn new_aliases(&self, targets: &[CategoryTarget]) -> Vec<(String, CategoryId)> {
        let is_new = |target: &&CategoryTarget| {
            let known = self.aliases.get(&category_key(&target.listed.name));
            target.listed.id.is_none() && known.is_none_or(|known| known.id != target.id)
        };
        // Two collections may share a name, which then stays with the first.
        let mut seen = HashSet::new();
        let first = targets.iter().filter(|it| seen.insert(category_key(&it.listed.name)));
        first.filter(is_new).map(|it| (it.listed.name.clone(), it.id.clone())).collect()
    }
}

pub fn resolve(
    listed: Vec<ListedCategory>,
    existing: &[Category],
    names: &CategoryNames<'_>,
    flags: ImportFlags,
    outcome: &mut ImportOutcome,
) -> Vec<CategoryTarget> {
    let named: HashSet<_> = listed.iter().filter_map(|category| category.id.clone()).collect();
    let mut ids = FreeIds {
        taken: existing.iter().map(|known| known.id.clone()).chain(named.iter().cloned()).collect(),
        tried: HashMap::new(),
    };
    let deleted = existing.iter().filter(|known| known.settings.deleted).map(|known| &known.id);
    let deleted: HashSet<_> = deleted.collect();

    // If several of the source's names lead to one category, it goes to the first with its present name.
    let mut owners = HashMap::new();
    for (index, listed) in listed.iter().enumerate().filter(|(_, listed)| listed.id.is_none()) {
        let key = category_key(&listed.name);
        if let Some(known) = names.find(&key).filter(|known| !named.contains(&known.id)) {
            let claim = (key != category_key(&known.settings.name), index);
            owners.entry(&known.id).and_modify(|best| *best = claim.min(*best)).or_insert(claim);
        }
    }
    let found: HashMap<_, _> = owners.into_iter().map(|(id, (_, index))| (index, id)).collect();

    let mut targets = Vec::new();
    for (index, listed) in listed.into_iter().enumerate() {
        let known = listed.id.as_ref().or(found.get(&index).copied()).cloned();
        let is_fresh = known.is_none();
        let id = known.unwrap_or_else(|| ids.take(&listed.name));
        // A shop lists every collection, wanted or not, so listing one does not restore its deleted category.
        let is_requested = !listed.is_collection && (listed.id.is_some() || listed.has_positions());
        if deleted.contains(&id) && !flags.restore && !is_requested {
            outcome.left_out += listed.members.len();
            continue;
        }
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
