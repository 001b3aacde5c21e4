//! The API's handlers, with one file for each group of routes.
//!
//! [`table`] lists every route with the lowest role that may call it, its workload and its body limit. Both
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
mod session;
mod sign_on;
pub mod storefront;
mod sync;

use utoipa_axum::{router::OpenApiRouter, routes};

use super::{App, body::MEGABYTE, guard::RoutePolicy};
use crate::{auth::Role, files::MAX_FILE_BYTES, workload::Workload};

macro_rules! group {
    ($($module:ident::$handler:ident),+ $(,)?) => {
        OpenApiRouter::new()$(.routes(routes!($module::$handler)))+
    };
}

pub fn table() -> Vec<(RoutePolicy, OpenApiRouter<App>)> {
    let open = RoutePolicy { role: None, workload: Workload::Editors, body_limit: 16 * 1024 };
    let needs =
        |role, workload| RoutePolicy { role: Some(role), workload, body_limit: 16 * MEGABYTE };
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
        (
            RoutePolicy {
                body_limit: open.body_limit,
                ..needs(Role::Storefront, Workload::Shoppers)
            },
            group![
                storefront::top,
                storefront::tops,
                storefront::whole_order,
                leaders::shop_leaders,
                leaders::category_leaders,
                leaders::shop_rank,
                leaders::category_rank,
                feed::feed,
                session::current_session,
                session::change_password,
            ],
        ),
        (
            needs(Role::Auditor, Workload::Reports),
            group![
                files::export,
                recipes::preview_ranking,
                recipes::preview_members,
                recipes::facets,
                plans::preview_plan,
                plans::preview_plan_curated,
                placements::placements,
                audit::diff,
                audit::timeline,
                audit::category_exposure,
                audit::shop_exposure,
                leaders::trends,
            ],
        ),
        (
            needs(Role::Auditor, Workload::Editors),
            group![
                products::list_products,
                products::get_product,
                products::product_history,
                products::look_up,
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
                history::access_history,
                history::catalog_history,
                history::edit_history,
                recovery::notices,
                audit::moment,
                leaders::totals,
                leaders::list_metrics,
                sync::deliveries,
                sync::shopify_status,
                sync::push_status,
                sync::preview_push,
                operations::category_health,
                operations::metrics,
            ],
        ),
        (
            needs(Role::Merchandiser, Workload::Feeds),
            group![products::patch_products, products::patch_variants, leaders::count_signals],
        ),
        (
            needs(Role::Merchandiser, Workload::Editors),
            group![
                products::put_product,
                products::delete_product,
                products::restore_product,
                markets::put_market,
                markets::delete_market,
                categories::put_category,
                categories::delete_category,
                orders::change,
                recovery::undo,
                recovery::undo_many,
                recovery::dismiss_notice,
                recipes::put_recipe,
                recipes::delete_recipe,
                plans::create_plan,
                plans::create_category_plan,
                plans::end_plan,
                plans::edit_plan,
                plans::publish_plan,
                plans::delete_plan,
                sync::sync_now,
                sync::take_order,
            ],
        ),
        (
            RoutePolicy {
                body_limit: MAX_FILE_BYTES,
                ..needs(Role::Merchandiser, Workload::Imports)
            },
            group![files::import],
        ),
        (
            needs(Role::Admin, Workload::Editors),
            group![
                credentials::list_tokens,
                credentials::create_token,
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
