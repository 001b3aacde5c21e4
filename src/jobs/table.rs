//! Every job. Their names show in `job_failures` and in metrics.

use super::runner::Job;
use crate::{
    features::{
        arranging::Arranging,
        campaigns::Campaigns,
        maintenance::Maintenance,
        notices::Notices,
        recipes::Recipes,
        sync::{DeliveryTarget, ShopSync},
    },
    workload::Workload::{Background, Schedule, Sync},
};

macro_rules! job {
    ($name:expr, $due:expr, $workload:expr, $concurrency:expr, |$services:ident, $subject:pat_param| $run:expr) => {
        Job {
            name: $name,
            due: $due,
            workload: $workload,
            concurrency: $concurrency,
            run: |$services, $subject| Box::pin(async move { $run }),
        }
    };
}

/// Starts and ends plans.
pub const PLANS: Job = job!("plans", Campaigns::DUE, Schedule, 3, |services, plan| {
    services.campaigns.take_due_step(plan.parse().expect("its query lists ids")).await
});

/// Switches tests on and off.
pub const TESTS: Job = job!("tests", Campaigns::TESTS_DUE, Schedule, 3, |services, plan| {
    services.campaigns.advance_test(plan.parse().expect("its query lists ids")).await
});

/// Ends pins and hides whose time is up.
pub const EXPIRY: Job = job!("expiry", Arranging::EXPIRING, Schedule, 3, |services, category| {
    services.arranging.expire(&category.parse()?).await
});

/// A recipe's run keeps a core busy, so more than one at a time would slow people's work.
pub const RECIPE_RUNS: Job =
    job!("recipe", Recipes::RUNS_DUE, Background, 1, |services, category| {
        services.recipes.run_if_due(&category.parse()?).await
    });

/// Keeps a category's members in step with its rule, and with the categories that the rule names.
pub const MEMBERS: Job =
    job!("members", Recipes::MEMBERS_DUE, Background, 1, |services, category| {
        services.recipes.match_members(&category.parse()?).await
    });

/// Tests the products that have been written on every rule for members.
pub const ARRIVALS: Job = job!("arrivals", Recipes::PRODUCTS_DUE, Background, 1, |services, _| {
    services.recipes.match_written_products().await
});

/// Respaces scores where moves are running out of room.
pub const RENORMALIZATION: Job =
    job!("renormalization", Maintenance::CROWDED, Background, 3, |services, category| {
        services.maintenance.respace_crowded(&category.parse()?).await
    });

/// Refreshes the planner's statistics after a bulk write.
pub const STATISTICS: Job =
    job!("statistics", Maintenance::STALE_STATISTICS, Background, 3, |services, _| {
        services.maintenance.refresh_statistics().await
    });

// Pulls, pushes and the webhook are separate jobs, so that a slow one keeps no other waiting.

pub const PULLS: Job = job!(ShopSync::PULL, ShopSync::PULLS, Sync, 3, |services, part| {
    services.sync.pull_if_due(part).await
});

pub const PUSHES: Job = job!(ShopSync::PUSH, ShopSync::PUSHES, Sync, 3, |services, category| {
    services.sync.deliver(DeliveryTarget::Shopify, &category.parse()?).await
});

pub const WEBHOOKS: Job = job!("webhook", ShopSync::WEBHOOKS, Sync, 3, |services, category| {
    services.sync.deliver(DeliveryTarget::Webhook, &category.parse()?).await
});

/// Chats take about one message a second, so alerts go one at a time.
pub const ALERTS: Job = job!("alerts", Notices::ALERTS_DUE, Sync, 1, |services, notice| {
    services.notices.send_alert(notice).await
});
