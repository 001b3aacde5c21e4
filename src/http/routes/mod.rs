//! The API's handlers, with one file for each group of routes.
//!
//! [`table`] lists every route with the permission that it needs, its workload and its body limit. Both
//! the router and the OpenAPI document are built from it, so the doc comments on handlers and on their
//! parameters are published. A handler only parses its input and calls features.

mod audit;
mod categories;
mod credentials;
mod feed;
mod files;
mod history;
mod leaders;
mod markets;
mod operations;
mod orders;
mod placements;
mod plans;
mod products;
mod recipes;
mod recovery;
mod results;
mod session;
mod sign_on;
pub mod storefront;
mod sync;

use utoipa_axum::{router::OpenApiRouter, routes};

use super::{App, body::MEGABYTE, guard::RoutePolicy};
use crate::{auth::Permission, files::MAX_FILE_BYTES, workload::Workload};

macro_rules! group {
    ($($module:ident::$handler:ident),+ $(,)?) => {
        OpenApiRouter::new()$(.routes(routes!($module::$handler)))+
    };
}

pub fn table() -> Vec<(RoutePolicy, OpenApiRouter<App>)> {
    use Permission::*;
    let open = RoutePolicy { permission: None, workload: Workload::Editors, body_limit: 16 * 1024 };
    let needs = |permission, workload| RoutePolicy {
        permission: Some(permission),
        workload,
        body_limit: 16 * MEGABYTE,
    };
    let public = |permission| RoutePolicy {
        body_limit: open.body_limit,
        ..needs(permission, Workload::Shoppers)
    };
    vec![
        (
            open,
            group![
                operations::healthz,
                operations::readyz,
                session::sign_in,
                session::sign_out,
                session::setup_status,
                session::set_up,
                sign_on::start,
                sign_on::finish,
            ],
        ),
        (public(OwnSession), group![session::current_session, session::change_password]),
        (
            public(ReadServed),
            group![
                storefront::top,
                storefront::tops,
                storefront::whole_order,
                leaders::category_leaders,
                leaders::category_rank,
                feed::feed,
            ],
        ),
        (public(ReadShopLeaders), group![leaders::shop_leaders, leaders::shop_rank]),
        (
            needs(ReadCatalog, Workload::Editors),
            group![
                products::list_products,
                products::get_product,
                products::product_history,
                products::look_up,
                leaders::totals,
                leaders::list_metrics,
            ],
        ),
        (
            needs(ReadCategories, Workload::Reports),
            group![
                files::export,
                recipes::preview_ranking,
                recipes::preview_members,
                recipes::facets,
                plans::preview_plan,
                plans::preview_plan_curated,
                results::test_result,
                placements::placements,
                audit::diff,
                audit::timeline,
                audit::category_exposure,
                leaders::trends,
            ],
        ),
        (
            needs(ReadCategories, Workload::Editors),
            group![
                markets::list_markets,
                markets::get_market,
                categories::list_categories,
                categories::get_category,
                orders::curated,
                orders::standing,
                orders::away,
                recipes::list_recipes,
                recipes::get_recipe,
                recipes::overview,
                plans::list_plans,
                plans::get_plan,
                history::history,
                history::history_by_change,
                history::actors,
                history::catalog_history,
                history::edit_history,
                recovery::notices,
                audit::moment,
                sync::deliveries,
                sync::push_status,
                sync::preview_push,
                operations::category_health,
            ],
        ),
        (needs(ReadShop, Workload::Reports), group![audit::shop_exposure]),
        (
            needs(ReadShop, Workload::Editors),
            group![
                sync::shop_status,
                sync::shopify_status,
                sync::medusa_status,
                sync::vendure_status,
                operations::metrics
            ],
        ),
        (needs(ReadAccessHistory, Workload::Editors), group![history::access_history]),
        (
            needs(WriteDrafts, Workload::Editors),
            group![
                plans::create_plan,
                plans::create_category_plan,
                plans::edit_plan,
                plans::submit_plan,
                plans::delete_plan,
            ],
        ),
        (
            needs(Curate, Workload::Editors),
            group![
                categories::put_category,
                orders::change,
                recovery::undo,
                recovery::undo_many,
                recovery::dismiss_notice,
                plans::approve_plan,
                plans::reject_plan,
                plans::publish_plan,
                plans::end_plan,
                sync::take_order,
            ],
        ),
        (
            RoutePolicy { body_limit: MAX_FILE_BYTES, ..needs(Curate, Workload::Imports) },
            group![files::import],
        ),
        (
            needs(WriteProducts, Workload::Feeds),
            group![products::patch_products, products::patch_variants, leaders::count_signals],
        ),
        (needs(WriteProducts, Workload::Editors), group![products::put_product]),
        (
            needs(ManageShop, Workload::Editors),
            group![
                products::delete_product,
                products::restore_product,
                markets::put_market,
                markets::delete_market,
                categories::delete_category,
                recipes::put_recipe,
                recipes::delete_recipe,
                sync::sync_shop,
                sync::sync_now,
                sync::sync_medusa,
                sync::sync_vendure,
            ],
        ),
        (
            needs(Administer, Workload::Editors),
            group![
                credentials::list_tokens,
                credentials::create_token,
                credentials::edit_token,
                credentials::revoke_token,
                credentials::list_users,
                credentials::add_user,
                credentials::edit_user,
                credentials::remove_user,
                credentials::set_password,
                operations::rebuild,
                operations::renormalize,
            ],
        ),
    ]
}
