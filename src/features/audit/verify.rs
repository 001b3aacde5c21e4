//! Checks that history is intact, and that the current rows and Redis follow from it. Writes nothing.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    time::Duration,
};

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::{Audit, verify_catalog};
use crate::{
    domain::{
        Absentee, CategoryId, Member, MetricId, ProductId, Time, Version, history::chain::Hash,
    },
    error::Result,
    mirror::subject::{CommittedState, MirrorSubject},
    redis,
    redis::Edits,
    store,
    store::{
        Db, absentees, catalog_history, categories, categories::Category, changes, history::Chain,
        locks, members, metrics, signals,
    },
};

/// Redis lags a commit slightly, so it is compared up to this many times before the subject counts as busy.
const REDIS_TRIES: usize = 4;
const REDIS_PAUSE: Duration = Duration::from_millis(250);
/// A run waits for rebuilds during at most this many polls, which is a minute in all.
const MAX_REBUILD_POLLS: u32 = 2_400;
const POLLS_PER_PAUSE: u32 = 10;

/// The head of each hash chain.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Heads {
    /// Serialized under a name that no category can have.
    #[serde(rename = "(catalog)", skip_serializing_if = "Option::is_none")]
    pub catalog: Option<Head>,
    #[serde(flatten)]
    pub categories: BTreeMap<CategoryId, Head>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Head {
    pub version: Version,
    #[schema(value_type = String)]
    pub hash: Hash,
}

/// The first fault found in the catalog, a category or a metric.
#[derive(Debug)]
pub struct VerifyError {
    /// What has the fault, in words.
    pub of: String,
    pub version: Option<Version>,
    pub what: String,
}

#[derive(Debug, Default)]
pub struct VerifyReport {
    pub faults: Vec<VerifyError>,
    pub heads: Heads,
    /// The subjects that changed too often to be compared with Redis.
    pub busy: Vec<MirrorSubject>,
    /// The categories whose changes are dated in the future, each with its latest date.
    pub dated_ahead: Vec<(CategoryId, Time)>,
    rebuilds_seen: u32,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let version = self.version.map(|version| format!(", version {version}"));
        write!(f, "{}{}: {}", self.of, version.unwrap_or_default(), self.what)
    }
}

/// The version at which a chain is broken, and how; `None` if it is intact.
pub(super) type ChainError = Option<(Version, String)>;

impl Audit {
    /// `saved` are heads from an earlier run, which each chain must still pass through.
    pub async fn verify(
        &self,
        saved: &Heads,
        progress: impl Fn(usize, usize),
    ) -> Result<VerifyReport> {
        let mut report = VerifyReport::default();
        let db = self.reads.snapshot().await?;
        let all = categories::all(&db).await?;
        report.dated_ahead = categories::dated_ahead(&db)
            .await?
            .into_iter()
            .map(|it| (it.id, it.written_at))
            .collect();
        // Progress is counted in changes, of categories and then of the catalog.
        let in_categories: i64 = all.iter().map(|category| category.version.0).sum();
        let (mut done, total) =
            (0, (in_categories + catalog_history::head(&db).await?.0.0) as usize);
        let mut findings = BTreeMap::new();
        for category in &all {
            progress(done, total);
            done += category.version.0 as usize;
            report.heads.categories.insert(
                category.id.clone(),
                Head { version: category.version, hash: category.head },
            );
            findings.insert(
                category.id.clone(),
                check_history(&db, category, saved.categories.get(&category.id)).await?,
            );
        }
        for id in changes::orphaned(&db).await?.into_iter().chain(saved.categories.keys().cloned())
        {
            findings.entry(id).or_insert(Some((Version(1), "the category has vanished".into())));
        }
        progress(done, total);
        let (head, finding) = verify_catalog::check(db.lift_timeout(), saved.catalog).await?;
        progress(total, total);
        report.heads.catalog = Some(head).filter(|head| head.version > Version(0));
        let fault = |(at, what)| VerifyError { of: "the catalog".into(), version: Some(at), what };
        report.faults.extend(finding.map(fault));

        for (id, finding) in findings {
            let version = report.heads.categories.get(&id).map(|head| head.version);
            let of = MirrorSubject::Category(id);
            match finding {
                Some((at, what)) => {
                    report.faults.push(VerifyError { of: of.to_string(), version: Some(at), what })
                }
                None => self.check_in_redis(of, version, &mut report).await?,
            }
        }
        let all = metrics::all(&self.reads.get().await?).await?;
        for metric in all {
            let of = MirrorSubject::Metric(metric.id.clone());
            let first_wrong_total =
                check_totals(self.reads.snapshot().await?.lift_timeout(), &metric.id).await?;
            match first_wrong_total {
                Some(what) => {
                    report.faults.push(VerifyError { of: of.to_string(), version: None, what })
                }
                None => self.check_in_redis(of, None, &mut report).await?,
            }
        }
        Ok(report)
    }

    async fn check_in_redis(
        &self,
        of: MirrorSubject,
        version: Option<Version>,
        report: &mut VerifyReport,
    ) -> Result<()> {
        let mut last = None;
        for attempt in 0..REDIS_TRIES {
            if attempt > 0 {
                self.pause(report).await?;
            }
            of.wait_for_catch_up(self.reads.get().await?.lift_timeout()).await?;
            let db = self.reads.snapshot().await?;
            let state = of.read(&db).await?;
            let stamp = state.as_ref().map(CommittedState::stamp);
            let what = match self.compare(&db, &of, state).await? {
                Ok(None) => return Ok(()),
                Ok(Some(_)) if last.replace(stamp.clone()) != Some(stamp) => continue,
                Ok(Some(what)) => what,
                Err(error) => format!("not compared with Redis: {error}"),
            };
            report.faults.push(VerifyError { of: of.to_string(), version, what });
            return Ok(());
        }
        report.busy.push(of);
        Ok(())
    }

    /// Waits until no rebuild has been seen for [`REDIS_PAUSE`], as an import may have queued many.
    async fn pause(&self, report: &mut VerifyReport) -> Result<()> {
        let (db, mut quiet) = (self.reads.get().await?, 0);
        while quiet < POLLS_PER_PAUSE {
            tokio::time::sleep(REDIS_PAUSE / POLLS_PER_PAUSE).await;
            quiet += 1;
            if report.rebuilds_seen < MAX_REBUILD_POLLS && locks::is_rebuilding(&db).await? {
                (quiet, report.rebuilds_seen) = (0, report.rebuilds_seen + 1);
            }
        }
        Ok(())
    }

    async fn compare(
        &self,
        db: &Db,
        subject: &MirrorSubject,
        state: Option<CommittedState>,
    ) -> Result<redis::Result<Option<String>>> {
        let group = self.mirror.group(subject);
        let found = match group.exists().await {
            Ok(true) => group.stamp().await,
            other => return Ok(other.map(|_| None)),
        };
        let found_stamp = found.as_ref().ok().and_then(Option::as_deref);
        let state = state.map(|state| state.on_day_of(found_stamp));
        if let Some(state) = &state {
            let mut contents = state.contents(db, Edits::default).await?;
            while let Some(expected) = contents.try_next().await? {
                match group.first_difference(&expected).await {
                    Ok(None) => {}
                    other => return Ok(other.map(|what| Some(format!("in Redis, {}", what?)))),
                }
            }
        }
        Ok(found.map(|found| match found.zip(state.as_ref().map(CommittedState::stamp)) {
            Some((found, expected)) if found == expected => None,
            Some((found, expected)) => {
                Some(format!("Redis is at the stamp {found}, not {expected}"))
            }
            None => Some("Redis has members or keys that Postgres does not account for".into()),
        }))
    }
}

/// Sums a metric's signals again, and compares that with its totals.
async fn check_totals(db: &Db, id: &MetricId) -> Result<Option<String>> {
    let Some(metric) = metrics::get(db, id).await? else { return Ok(None) };
    Ok(signals::first_wrong_total(db, &metric).await?.map(|(product, period, start)| {
        format!("the total of {product:?} ({period}, from {start}) is not the sum of its signals")
    }))
}

/// Recomputes a category's hash chain, and checks that replaying it gives the current rows.
async fn check_history(db: &Db, category: &Category, saved: Option<&Head>) -> Result<ChainError> {
    let (mut version, mut head, mut settings) = (Version(0), Hash::default(), None);
    let mut replayed: HashMap<ProductId, (Version, Option<Member>, Option<Absentee>)> =
        HashMap::new();
    let mut chain = Chain::open(db, &category.id, Version(i64::MIN)..=Version(i64::MAX)).await?;
    loop {
        let next = match chain.next().await {
            Ok(None) => break,
            Err(store::Error::Unreadable(_)) => None,
            other => other?,
        };
        version = version.next();
        let intact =
            next.filter(|(change, hash)| change.version == version && change.hash(head) == *hash);
        let Some((change, hash)) = intact else {
            chain.close().await?;
            return Ok(Some((version, "its record is missing, or does not match its hash".into())));
        };
        head = hash;
        if saved.is_some_and(|saved| saved.version == version && saved.hash != head) {
            chain.close().await?;
            return Ok(Some((
                version,
                "the chain up to here was rewritten after its head was saved".into(),
            )));
        }
        replayed.extend(
            change
                .entries
                .iter()
                .map(|entry| (entry.product.clone(), (version, entry.member(), entry.absentee()))),
        );
        settings = change.settings.or(settings);
    }
    let stray = chain.close().await?;
    if stray.is_some()
        || version < category.version.max(saved.map_or(version, |saved| saved.version))
    {
        return Ok(Some((version.next(), "history is cut off here".into())));
    }
    let size = replayed.values().filter(|(_, member, _)| member.is_some()).count();
    let away = replayed.values().filter(|(.., absentee)| absentee.is_some()).count();
    let row_agrees = (version, head, size, away)
        == (category.version, category.head, category.size, category.away);
    if !row_agrees || settings.is_some_and(|settings| settings != category.settings) {
        return Ok(Some((version, "the category's row does not follow from its history".into())));
    }

    let mut current: HashMap<_, _> =
        members::all(db, &category.id).await?.into_iter().map(|m| (m.product.clone(), m)).collect();
    let mut away: HashMap<_, _> = absentees::all(db, &category.id)
        .await?
        .into_iter()
        .map(|it| (it.product.clone(), it))
        .collect();
    let differs =
        |product: &ProductId| format!("the row of {product:?} does not follow from its history");
    for (product, written) in members::ever(db, &category.id).await? {
        match replayed.remove(&product) {
            Some(expected)
                if expected == (written, current.remove(&product), away.remove(&product)) => {}
            expected => {
                return Ok(Some((
                    expected.map_or(version, |(version, ..)| version),
                    differs(&product),
                )));
            }
        }
    }
    if let Some((product, (version, ..))) = replayed.iter().next() {
        return Ok(Some((*version, differs(product))));
    }
    let at_odds = members::first_catalog_mismatch(db, &category.id).await?;
    Ok(at_odds.map(|product| {
        (version, format!("the catalog and history disagree on whether {product:?} is available"))
    }))
}
