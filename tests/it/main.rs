//! Tests of the built binary against real servers, one file to a feature.

mod access;
pub mod app;
mod backup;
mod bad_input;
mod browsing;
mod campaigns;
mod catalog;
mod changes;
mod commands;
mod concurrency;
mod decisions;
mod experiments;
mod export;
mod faults;
mod history;
mod hosting;
mod import;
mod jobs;
mod layers;
mod leaders;
mod local;
mod locking;
mod model;
mod openapi;
mod outages;
mod oversized;
mod past_orders;
mod people;
mod placements;
mod planning;
mod plans;
mod problems;
mod recipes;
mod record;
mod recovery;
mod reference;
mod releases;
mod renormalization;
mod restore;
mod sales;
mod searching;
mod secrets;
mod served;
mod sessions;
mod small_plans;
mod sorting;
mod storefront;
mod sync;
mod taking_back;
mod teams;
mod undo;
mod verify;
mod webhooks;
mod whole_order;

/// Cases and catalogs from outside the repository, in the folder that `ENDCAP_SHARED` names.
#[cfg(feature = "shared")]
mod shared {
    mod catalogs;
    mod ordering;
}
