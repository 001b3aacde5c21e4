//! The two Tokio runtimes. Quick requests have their own threads, so that they never wait behind long work.

use std::{sync::LazyLock, thread::available_parallelism};

use tokio::runtime::{Builder, Handle, Runtime};

use crate::store::BATCH;

/// Runs CPU-bound work on `rows` rows, with `block_in_place` if that is enough to stall other tasks.
pub fn compute<T>(rows: usize, work: impl FnOnce() -> T) -> T {
    if rows > BATCH { tokio::task::block_in_place(work) } else { work() }
}

/// The runtime for connections and quick requests. It leaves one core to the stores and to long work, as
/// threads that share a core lose more in handing over tasks than they gain.
pub fn foreground() -> Runtime {
    let cores = available_parallelism().map_or(1, usize::from);
    runtime("endcap", (cores - 1).max(1))
}

/// The runtime for imports, reports, large bodies, jobs and repairs.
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
