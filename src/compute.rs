//! Which threads do what. Quick requests have threads of their own, so that no long work is ahead of them.

use std::{sync::LazyLock, thread::available_parallelism};

use tokio::runtime::{Builder, Handle, Runtime};

use crate::store::BATCH;

/// Runs work on `rows` rows. Much of it is kept from holding up other tasks on this thread.
pub fn compute<T>(rows: usize, work: impl FnOnce() -> T) -> T {
    if rows > BATCH { tokio::task::block_in_place(work) } else { work() }
}

/// For connections and quick requests. It leaves a core to the stores and to long work: threads
/// that have to share one lose more in handing tasks to each other than they gain.
pub fn foreground() -> Runtime {
    let cores = available_parallelism().map_or(1, usize::from);
    runtime("endcap", (cores - 1).max(1))
}

/// For imports, reports, large bodies, jobs and repairs.
pub fn background() -> &'static Handle {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| runtime("endcap-long", available_parallelism().map_or(1, usize::from)));
    RUNTIME.handle()
}

fn runtime(name: &str, threads: usize) -> Runtime {
    let mut builder = Builder::new_multi_thread();
    builder
        .thread_name(name)
        .worker_threads(threads)
        .enable_all()
        .build()
        .expect("threads can be started")
}
