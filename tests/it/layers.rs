//! Imports point down only, as `docs/architecture.md` draws them.

use std::{fs, path::Path};

/// From the bottom up.
const MODULES: &str = "secret setting refusal outbound domain clock queue auth connectors files local store redis error compute \
                       workload mirror scheduler engine features services demo jobs http cli";
const FEATURES: &str = "paging listing access leaders catalog arranging campaigns recipes storefront sync recovery audit notices maintenance";

/// Every word that follows `parent::` in a path, or starts one in `parent::{…}`.
fn children_named(text: &str, parent: &str) -> Vec<String> {
    let word = |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric()).collect();
    let mut named = Vec::new();
    for rest in text.split(&format!("{parent}::")).skip(1) {
        named.push(word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => named.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    named
}

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

fn assert_layered(folder: &str, parent: &str, layers: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let layers: Vec<_> = layers.split_whitespace().collect();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main", "mod"].contains(&module) {
            continue;
        }
        let own = layers.iter().position(|layer| *layer == module);
        let above = &layers[own.unwrap_or_else(|| panic!("give {module} a layer")) + 1..];
        let is_way_in = ["http", "cli", "jobs"].contains(&module);
        for used in children_named(&source(&path), parent) {
            let is_store = ["store", "redis"].contains(&used.as_str());
            assert!(!above.contains(&used.as_str()), "{module} imports {used}");
            assert!(!(is_way_in && is_store), "{module} goes past the features to {used}");
        }
    }
}

#[test]
fn no_two_modules_import_each_other() {
    assert_layered("src", "crate", MODULES);
    assert_layered("src/features", "features", FEATURES);
}

/// Fields and types can reach what no import shows.
#[test]
fn ways_in_use_no_store_and_features_write_only_through_the_engine() {
    let folder = |name| source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name));
    for way_in in ["http", "cli", "jobs"] {
        assert!(!folder(way_in).contains("mirror.redis."), "{way_in} calls Redis");
    }
    let engines = ["WritePool", "changes::write", "categories::save", "products::save"];
    for name in engines {
        assert!(folder("engine").contains(name), "the engine no longer has {name}");
        assert!(!folder("features").contains(name), "a feature uses {name}");
    }
}
