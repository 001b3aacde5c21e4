//! Instances on one pair of stores, under traffic, and the verdict on them.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use tokio::{process::Command, task::JoinSet};

use crate::{
    app::{Api, Instance, bare_command, connect, eventually},
    checker::{self, Verdict},
    ledger::Ledger,
    receiver::Receiver,
    traffic::{BY_RULE, CATEGORIES, ON_SALE, Seen, Traffic, Url},
};

pub type Env = Vec<(&'static str, String)>;

/// A round of probes that takes longer was kept waiting for a CPU; the excess is not counted.
const LONGEST_ROUND: Duration = Duration::from_millis(60);
pub const GIVE_UP: Duration = Duration::from_secs(20);

/// How long the stores took to agree.
#[derive(Debug, Clone, Copy)]
pub struct Recovery {
    pub counted: Duration,
    pub by_the_clock: Duration,
}

pub struct Fleet {
    pub instances: Vec<Instance>,
    pub traffic: Arc<Traffic>,
    pub verdict: Verdict,
    /// Of the webhook, if the instances have one.
    pub receiver: Option<Receiver>,
    admin: Api,
    envs: Vec<Env>,
    clients: JoinSet<()>,
    killed: Vec<Url>,
}

fn command(env: &Env, args: &[&str]) -> Command {
    let mut command = bare_command();
    command.env("ENDCAP_LOG", "warn").envs(env.iter().cloned()).args(args);
    command
}

async fn serve(env: &Env) -> Instance {
    Instance::start(&mut command(env, &["serve"])).await
}

impl Fleet {
    /// The instances start together, on a database that none has migrated.
    pub async fn start(envs: Vec<Env>) -> Self {
        let create = ["token", "create", "--name", "trials", "--role", "admin"];
        let token = command(&envs[0], &create).output();
        let (instances, token) = tokio::join!(join_all(envs.iter().map(serve)), token);
        let token = token.unwrap();
        assert!(token.status.success(), "{token:?}");
        let admin = Api::new(&instances[0].url, str::from_utf8(&token.stdout).unwrap().trim());
        let urls = instances.iter().map(|instance| instance.url.as_str().into()).collect();
        let (traffic, clients) = Traffic::start(&admin, urls, crate::setting("SEED", 1)).await;
        let (verdict, killed) = Default::default();
        Self { instances, traffic, verdict, receiver: None, admin, envs, clients, killed }
    }

    pub fn api(&self, instance: usize) -> Api {
        self.admin.at(&self.instances[instance])
    }

    /// Lets this many more writes end.
    pub async fn work(&mut self, writes: usize) {
        let goal = self.traffic.writes() + writes;
        while self.traffic.writes() < goal {
            let so_far = self.traffic.writes();
            eventually("a write ends", async || self.traffic.writes() > so_far).await;
            self.clients.try_join_next().transpose().expect("a client failed");
        }
    }

    pub async fn kill(&mut self, instance: usize) {
        self.killed.push(self.traffic.urls.lock()[instance].clone());
        self.instances[instance].stop(Signal::SIGKILL).await;
    }

    /// An instance with the same settings as this one, which gets no traffic yet.
    pub async fn successor(&self, instance: usize) -> Instance {
        serve(&self.envs[instance]).await
    }

    /// Sends an instance's traffic to its successor, and returns the old one.
    pub fn replace(&mut self, instance: usize, successor: Instance) -> Instance {
        self.check_log(instance);
        self.traffic.urls.lock()[instance] = successor.url.as_str().into();
        std::mem::replace(&mut self.instances[instance], successor)
    }

    /// Waits until every instance says of every category that Redis is in step, and `agrees`
    /// confirms it. Writers are held meanwhile, as a write would repair by the way.
    pub async fn time_to_agree(&self, agrees: impl AsyncFn(&str) -> bool) -> Recovery {
        self.traffic.held.store(true, Relaxed);
        let (mut pending, mut counted) = (&CATEGORIES[..], Duration::ZERO);
        let started = Instant::now();
        while let [category, rest @ ..] = pending
            && counted < GIVE_UP
        {
            let round = Instant::now();
            let (path, all) =
                (format!("/v1/categories/{category}/health"), 0..self.instances.len());
            let health = join_all(all.map(async |n| self.api(n).get(&path).await)).await;
            let in_step = health.iter().all(|h| h.status == 200 && h.json()["redis"] == "in_step");
            if in_step && agrees(category).await {
                pending = rest;
            } else {
                tokio::time::sleep(Duration::from_millis(30)).await;
            }
            counted += round.elapsed().min(LONGEST_ROUND);
        }
        self.traffic.held.store(false, Relaxed);
        Recovery { counted, by_the_clock: started.elapsed() }
    }

    /// Ends the traffic, waits for the work that it set off, and verifies the stores.
    pub async fn come_to_rest(&mut self, database_url: &str) {
        self.traffic.stop();
        std::mem::take(&mut self.clients).join_all().await;
        let sql = connect(database_url).await;
        let due = "SELECT FROM plans WHERE due_at IS NOT NULL UNION ALL
                   SELECT FROM members
                   WHERE score IS NOT NULL AND least(pin_until, hidden_until) IS NOT NULL";
        eventually("the jobs are done", async || sql.query(due, &[]).await.unwrap().is_empty())
            .await;
        self.await_rules_and_deliveries(&sql).await;
        self.time_to_agree(async |_| true).await;
        // Nobody reads these, so a loss of their keys may still be unnoticed.
        for category in ON_SALE.into_iter().chain([BY_RULE]) {
            let path = format!("/v1/categories/{category}/health");
            eventually("Redis is in step", async || {
                self.api(0).get(&path).await.json()["redis"] == "in_step"
            })
            .await;
        }
        let verify = command(&self.envs[0], &["verify"]).output().await.unwrap();
        self.verdict.require(verify.status.success(), "verify fails", || format!("{verify:?}"));
    }

    /// Ends the traffic, and fails unless all that it saw is right.
    pub async fn judge(mut self, database_url: &str) -> Seen {
        self.come_to_rest(database_url).await;
        (0..self.instances.len()).for_each(|instance| self.check_log(instance));

        let ledger = Ledger::read(&connect(database_url).await).await;
        let seen = std::mem::take(&mut *self.traffic.seen.lock());
        checker::check(&mut self.verdict, &seen, &ledger, &self.killed);
        let writes =
            |which: fn(&&crate::traffic::Write) -> bool| seen.writes.iter().filter(which).count();
        let pages = seen.reads.iter().filter_map(|read| read.page.as_ref().ok());
        let (reads, stale) = (seen.reads.len(), pages.filter(|page| page.stale).count());
        println!(
            "{} writes ({} acknowledged, {} retried or abandoned), {} versions, {reads} pages ({stale} stale), {} rankings",
            seen.writes.len(),
            writes(|write| write.ack.is_some()),
            writes(|write| write.in_doubt),
            ledger.all().count(),
            seen.boards.len(),
        );
        // Marking every answer stale would satisfy the other rules.
        self.verdict.require(stale * 2 < reads, "most reads are stale", || stale.to_string());
        self.instances.clear();
        self.verdict.assert_clean();
        seen
    }

    async fn await_rules_and_deliveries(&self, sql: &tokio_postgres::Client) {
        let products = async |query: &str| {
            let rows = sql.query(query, &[]).await.unwrap();
            Vec::from_iter(rows.iter().map(|row| row.get::<_, String>(0)))
        };
        let sold_out = "SELECT id FROM products WHERE NOT in_stock AND NOT deleted ORDER BY id";
        let members = format!(
            "SELECT product FROM members WHERE category = '{BY_RULE}' AND score IS NOT NULL ORDER BY 1"
        );
        eventually("a rule has its members", async || {
            products(sold_out).await == products(&members).await
        })
        .await;
        let Some(receiver) = &self.receiver else { return };
        eventually("every category's last version is delivered", async || {
            let rows = sql.query("SELECT id, version FROM categories", &[]).await.unwrap();
            *receiver.told.lock() == rows.iter().map(|row| (row.get(0), row.get(1))).collect()
        })
        .await;
    }

    fn check_log(&mut self, instance: usize) {
        let log = self.instances[instance].log();
        let error =
            log.lines().find(|line| line.contains(r#""ERROR""#) || line.contains("panicked"));
        self.verdict.require(error.is_none(), "an error was logged", || error.unwrap().into());
    }
}
