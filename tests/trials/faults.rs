//! The fault run. `SEED` fixes the faults and each client's choices, though not their timing.

use std::{fs, sync::atomic::Ordering::Relaxed, time::Duration};

use nix::sys::signal::Signal::*;
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use self::Fault::*;
use crate::{
    app::{Held, Proxy, RedisServer, StandIn, connect},
    fleet::{Fleet, GIVE_UP, Recovery},
    pair::Pair,
    receiver::Receiver,
    setting,
    traffic::ON_SALE,
};

const INSTANCES: usize = 3;
const RECOVERY: Duration = Duration::from_secs(2);
/// A long run has about this many rounds of faults; any run has each fault at least once.
const ROUNDS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    KillInstance,
    PauseInstance,
    KillAfterCommit,
    PauseAfterCommit,
    CutAtCommit,
    KillRedis,
    PauseRedis,
    FlushRedis,
    FillRedis,
    EvictKeys,
    OldDump,
    RestartPostgres,
    CrashPostgres,
    PromoteStandby,
    CutOneInstanceOff,
    CutAllInstancesOff,
}

/// Faults of different groups can strike together, and are then set off in this order.
const GROUPS: [&[Fault]; 3] = [
    &[KillInstance, PauseInstance, KillAfterCommit, PauseAfterCommit, CutAtCommit],
    &[KillRedis, PauseRedis, FlushRedis, FillRedis, EvictKeys, OldDump],
    &[RestartPostgres, CrashPostgres, PromoteStandby, CutOneInstanceOff, CutAllInstancesOff],
];

struct Run {
    fleet: Fleet,
    /// Each instance's ways to the two Postgres servers.
    proxies: Vec<[Proxy; 2]>,
    postgres: Pair,
    redis: RedisServer,
    rng: StdRng,
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_lost_and_nothing_is_wrong() {
    let (seed, operations) = (setting("SEED", 1), setting("OPERATIONS", 2_000) as usize);
    let mut run = Run::start(seed).await;
    let (mut deck, mut rounds, mut slowest) = (Vec::new(), 0, Duration::ZERO);
    while rounds < GROUPS.concat().len() || run.fleet.traffic.writes() < operations {
        if deck.is_empty() {
            deck = GROUPS.concat();
            deck.shuffle(&mut run.rng);
        }
        let drawn = deck.pop().unwrap();
        let faults = GROUPS.iter().filter_map(|group| match group.contains(&drawn) {
            true => Some(drawn),
            false => group.choose(&mut run.rng).copied().filter(|_| run.rng.random_bool(0.2)),
        });
        let faults: Vec<_> = faults.collect();
        run.fleet.work((operations / ROUNDS).max(60)).await;
        let recovery = run.suffer(&faults).await;
        println!("after {} writes: {faults:?}, {recovery:.1?}", run.fleet.traffic.writes());
        (rounds, slowest) = (rounds + 1, slowest.max(recovery.by_the_clock));
        if recovery.counted > RECOVERY {
            let case = || format!("{faults:?}: {recovery:?}");
            run.fleet.verdict.require(false, "the stores were slow to agree", case);
            break;
        }
    }
    println!("seed {seed}: {rounds} rounds of faults; the stores agreed within {slowest:.1?}");
    run.empty_redis_at_rest().await;
    run.fleet.judge(&run.postgres.direct()).await;
}

impl Run {
    async fn start(seed: u64) -> Self {
        let (postgres, redis, receiver) =
            (Pair::start().await, RedisServer::start().await, Receiver::start().await);
        let (mut proxies, mut envs) = (vec![], vec![]);
        for _ in 0..INSTANCES {
            let [a, b] = [Proxy::to(postgres.socket(0)).await, Proxy::to(postgres.socket(1)).await];
            envs.push(vec![
                ("DATABASE_URL", format!("postgresql://shop@{},{}/postgres", a.address, b.address)),
                ("REDIS_URL", redis.url()),
                ("ENDCAP_WEBHOOK_URL", receiver.url.clone()),
                ("ENDCAP_WEBHOOK_SECRET", StandIn::WEBHOOK_SECRET.into()),
            ]);
            proxies.push([a, b]);
        }
        let (mut fleet, rng) = (Fleet::start(envs).await, StdRng::seed_from_u64(seed));
        fleet.receiver = Some(receiver);
        Self { fleet, proxies, postgres, redis, rng }
    }

    async fn suffer(&mut self, faults: &[Fault]) -> Recovery {
        let victim = self.rng.random_range(0..INSTANCES);
        for &fault in faults {
            self.strike(fault, victim).await;
        }
        // Longer than the freshness bound, so that an instance has to notice.
        tokio::time::sleep(Duration::from_millis(self.rng.random_range(1_400..2_000))).await;
        self.fleet.traffic.held.store(true, Relaxed);
        for &fault in faults.iter().rev() {
            self.mend(fault, victim).await;
        }
        let (sql, redis) = (connect(&self.postgres.direct()).await, &self.redis);
        let members = "SELECT product FROM members WHERE category = $1 AND score IS NOT NULL
                       ORDER BY score DESC";
        let agrees = async |category: &str| {
            let rows = sql.query(members, &[&category]).await.unwrap();
            rows.iter().map(|row| row.get::<_, &str>(0)).eq(redis.order(category).await)
        };
        self.fleet.time_to_agree(agrees).await
    }

    /// Only the sweep can repair this. Redis is asked directly, as asking an instance would set off a repair.
    async fn empty_redis_at_rest(&mut self) {
        self.fleet.come_to_rest(&self.postgres.direct()).await;
        self.redis.run(&["FLUSHALL"]).await;
        let filled = async {
            for category in ON_SALE {
                while self.redis.order(category).await.is_empty() {
                    tokio::time::sleep(Duration::from_millis(30)).await;
                }
            }
        };
        let is_filled = tokio::time::timeout(GIVE_UP, filled).await.is_ok();
        self.fleet.verdict.require(is_filled, "Redis did not fill by itself", || "at rest".into());
    }

    async fn strike(&mut self, fault: Fault, victim: usize) {
        let redis = &mut self.redis;
        match fault {
            KillInstance => self.fleet.kill(victim).await,
            PauseInstance => self.fleet.instances[victim].signal(SIGSTOP),
            KillAfterCommit => {
                let _commit = self.next_commit(victim).await;
                self.fleet.kill(victim).await;
            }
            PauseAfterCommit => {
                let commit = self.next_commit(victim).await;
                self.fleet.instances[victim].signal(SIGSTOP);
                commit.release();
            }
            CutAtCommit => {
                for _ in 0..10 {
                    drop(self.next_commit(victim).await);
                }
            }
            KillRedis => {
                redis.kill().await;
                fs::remove_file(redis.socket().with_file_name("dump.rdb")).ok();
            }
            PauseRedis => redis.signal(SIGSTOP),
            FlushRedis => redis.run(&["FLUSHALL"]).await,
            FillRedis => {
                let policy = ["noeviction", "allkeys-random"].choose(&mut self.rng).unwrap();
                let used = redis.query::<redis::InfoDict>(&["INFO"]).await.get("used_memory");
                let limit = (used.unwrap_or(0) * 9 / 10u64).to_string();
                redis
                    .run(&["CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", &limit])
                    .await;
            }
            EvictKeys => {
                let mut keys: Vec<String> = redis.query(&["KEYS", "*"]).await;
                keys.sort();
                let mut rng = StdRng::from_rng(&mut self.rng);
                for key in keys.sample(&mut rng, 8) {
                    redis.run(&["DEL", key]).await;
                }
            }
            OldDump => redis.run(&["SAVE"]).await,
            RestartPostgres => self.postgres.stop_primary(SIGINT),
            CrashPostgres => self.postgres.stop_primary(SIGQUIT),
            PromoteStandby => self.postgres.promote().await,
            CutOneInstanceOff => self.proxies[(victim + 1) % INSTANCES].iter().for_each(Proxy::cut),
            CutAllInstancesOff => self.proxies.iter().flatten().for_each(Proxy::cut),
        }
    }

    async fn mend(&mut self, fault: Fault, victim: usize) {
        let redis = &mut self.redis;
        match fault {
            KillInstance | KillAfterCommit => {
                let successor = self.fleet.successor(victim).await;
                self.fleet.replace(victim, successor);
            }
            PauseInstance | PauseAfterCommit => self.fleet.instances[victim].signal(SIGCONT),
            CutAtCommit => {}
            KillRedis | OldDump => redis.restart().await,
            PauseRedis => redis.signal(SIGCONT),
            // Once more, now that no write will repair it.
            FlushRedis | EvictKeys => self.strike(fault, victim).await,
            FillRedis => redis.run(&["CONFIG", "SET", "maxmemory", "0"]).await,
            RestartPostgres | CrashPostgres | PromoteStandby => self.postgres.mend().await,
            CutOneInstanceOff | CutAllInstancesOff => {
                self.proxies.iter().flatten().for_each(Proxy::mend)
            }
        }
    }

    /// Postgres has committed, and the instance has not heard, so it has not published.
    async fn next_commit(&self, instance: usize) -> Held {
        self.proxies[instance][self.postgres.primary].hold("COMMIT\0").await
    }
}
