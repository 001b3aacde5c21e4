//! Endcap beside its peers, on one machine and with default settings. Name parts to run only
//! those: `cargo bench --bench speed -- reads moves`. `docs/performance.md` has the method.

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../../tests/it"]
mod it {
    pub mod app;
}
mod abuses;
mod aged;
mod audit;
mod campaigns;
mod copy;
mod experiments;
mod feeds;
mod measure;
mod meilisearch;
mod pages;
mod placements;
mod reads;
mod recipes;
mod recovery;
#[path = "../../tests/trials/siege.rs"]
mod siege;
mod sizes;
mod writes;
mod wrk;
mod years;

use it::app;

#[tokio::main]
async fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let part = |name: &str| {
        let runs = chosen.is_empty() || chosen.iter().any(|chosen| chosen == name);
        runs.then(|| println!("\n{name}")).is_some()
    };
    if part("reads") {
        reads::beside_nginx().await;
    }
    if part("busy") {
        reads::during_moves().await;
    }
    if part("pages") {
        pages::beside_peers().await;
    }
    if part("large-pages") {
        pages::among_many().await;
    }
    if part("markets") {
        pages::in_every_market().await;
    }
    if part("moves") {
        writes::beside_pgbench().await;
    }
    if part("feeds") {
        feeds::beside_a_copy().await;
        writes::beside_a_move().await;
    }
    if part("abuses") {
        abuses::beside_a_quiet_shop().await;
    }
    if part("campaigns") {
        campaigns::taking_back().await;
        campaigns::across_the_shop().await;
    }
    if part("tests") {
        experiments::of_many_switches().await;
    }
    if part("year") {
        years::of_overlapping_campaigns().await;
    }
    if part("aged") {
        aged::beside_a_new_shop().await;
    }
    if part("screens") {
        aged::in_a_browser().await;
    }
    if part("disk") {
        aged::on_disk().await;
    }
    if part("month") {
        years::a_month_among_many().await;
    }
    if part("recovery") {
        recovery::of_a_bad_morning().await;
    }
    if part("recipes") {
        recipes::runs().await;
    }
    if part("drops") {
        writes::into_one_gap().await;
    }
    if part("sold-out") {
        sizes::mostly_sold_out().await;
    }
    if part("sizes") {
        sizes::up_to_a_million().await;
    }
    if part("audit") {
        audit::as_history_grows().await;
    }
    if part("placements") {
        placements::as_history_grows().await;
    }
}
