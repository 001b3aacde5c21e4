//! Runs that are too heavy for `make test`. `docs/testing.md` has their targets.

#[path = "../it"]
mod it {
    #[allow(unused, reason = "these runs need only part of it")]
    pub mod app;
}

mod abuses;
mod checker;
mod faults;
mod fleet;
mod fuzz;
mod ledger;
mod overload;
mod pair;
mod receiver;
mod runs_on;
mod servers;
mod siege;
mod traffic;
mod upgrade;

use it::app;

/// A number from the environment.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}
