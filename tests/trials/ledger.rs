//! History as Postgres holds it after a run, replayed with none of the product's code.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use tokio_postgres::{Client, Row};

use crate::traffic::{Lens, is_branded, is_unpublished_in_market, number};

pub struct Ledger {
    /// Each category's records; the first is version 1.
    pub records: BTreeMap<String, Vec<Record>>,
    pub plans: Vec<Plan>,
    /// The ids of the writes to products.
    pub catalog: HashSet<String>,
    /// For each signal's id, the sum of all values once its batch was in.
    pub signals: HashMap<String, u64>,
    /// Products and their totals, best first, after each batch. Values are positive, so a ranking
    /// is known by its sum.
    pub rankings: HashMap<u64, Vec<(usize, u64)>>,
}

pub struct Record {
    pub id: String,
    pub reason: Option<String>,
    pub source: String,
    pub undoes: Option<String>,
    pub plan: Option<String>,
    /// Product numbers, as this change left them.
    pub curated: Vec<usize>,
    pub served: Vec<usize>,
    in_market: Vec<usize>,
}

impl Record {
    pub fn through(&self, lens: Lens) -> Vec<usize> {
        match lens {
            Lens::Plain => self.served.clone(),
            Lens::Brand => self.served.iter().copied().filter(|it| is_branded(*it)).collect(),
            Lens::Market => self.in_market.clone(),
        }
    }
}

pub struct Plan {
    pub id: String,
    pub name: String,
    pub change: Option<String>,
}

struct Member {
    score: i64,
    is_shown: bool,
    in_stock: bool,
    pin: Option<i32>,
}

impl Ledger {
    pub async fn read(sql: &Client) -> Self {
        let query = async |text: &str| sql.query(text, &[]).await.unwrap();
        let changes =
            "SELECT category, version, id::text, reason, source, undoes::text, plan::text,
                              sold_out
                       FROM changes ORDER BY category, version";
        let changes = query(changes).await;
        let mut rows: HashMap<(String, i64), Vec<Row>> = HashMap::new();
        // A change that commits between the two statements only leaves rows unused.
        for row in query("SELECT * FROM ranking_history").await {
            rows.entry((row.get("category"), row.get("version"))).or_default().push(row);
        }
        let category = |row: &Row| row.get::<_, String>("category");
        let records = changes.chunk_by(|a, b| category(a) == category(b));
        let records = records.map(|changes| (category(&changes[0]), replay(changes, &rows)));
        let plans = query("SELECT id::text, name, change::text FROM plans").await;
        let plan = |row: &Row| Plan { id: row.get(0), name: row.get(1), change: row.get(2) };
        let (records, plans) = (records.collect(), plans.iter().map(plan).collect());
        let catalog = query("SELECT id::text FROM catalog_changes").await;
        let catalog = catalog.iter().map(|row| row.get(0)).collect();
        let mut ledger = Self {
            records,
            plans,
            catalog,
            signals: HashMap::new(),
            rankings: [(0, vec![])].into(),
        };
        let signals = "SELECT revision, id, product, value::bigint FROM signals ORDER BY revision";
        ledger.count(&query(signals).await);
        ledger
    }

    fn count(&mut self, signals: &[Row]) {
        let mut totals: BTreeMap<&str, u64> = BTreeMap::new();
        for batch in
            signals.chunk_by(|a, b| a.get::<_, i64>("revision") == b.get::<_, i64>("revision"))
        {
            for signal in batch {
                *totals.entry(signal.get("product")).or_default() +=
                    signal.get::<_, i64>("value") as u64;
            }
            let sum = totals.values().sum();
            let mut ranking: Vec<_> =
                totals.iter().map(|(product, total)| (number(product), *total)).collect();
            ranking.sort_by_key(|(_, total)| Reverse(*total));
            self.rankings.insert(sum, ranking);
            self.signals.extend(batch.iter().map(|signal| (signal.get("id"), sum)));
        }
    }

    pub fn at(&self, category: &str, version: i64) -> Option<&Record> {
        self.records[category].get(version as usize - 1)
    }

    /// Every record, with its category and version.
    pub fn all(&self) -> impl Iterator<Item = (&str, i64, &Record)> {
        self.records.iter().flat_map(|(category, records)| {
            (1..).zip(records).map(|(version, record)| (category.as_str(), version, record))
        })
    }
}

fn replay(changes: &[Row], rows: &HashMap<(String, i64), Vec<Row>>) -> Vec<Record> {
    let (mut members, mut sold_out) = (HashMap::new(), String::new());
    let record = |(version, change): (i64, &Row)| {
        assert_eq!(change.get::<_, i64>("version"), version, "history skips a version");
        sold_out = change.get::<_, Option<String>>("sold_out").unwrap_or(sold_out.clone());
        for row in rows.get(&(change.get("category"), version)).into_iter().flatten() {
            let product = number(row.get("product"));
            let is_shown = row.get("published") && !row.get::<_, bool>("hidden");
            let (in_stock, pin) = (row.get("in_stock"), row.get("pin"));
            match row.get("new_score") {
                Some(score) => members.insert(product, Member { score, is_shown, in_stock, pin }),
                None => members.remove(&product),
            };
        }
        let mut curated: Vec<_> = members.keys().copied().collect();
        curated.sort_by_key(|product| -members[product].score);
        let in_market =
            Vec::from_iter(curated.iter().copied().filter(|it| !is_unpublished_in_market(*it)));
        Record {
            in_market: serve(&in_market, &members, &sold_out),
            id: change.get("id"),
            reason: change.get("reason"),
            source: change.get("source"),
            undoes: change.get("undoes"),
            plan: change.get("plan"),
            served: serve(&curated, &members, &sold_out),
            curated,
        }
    };
    (1..).zip(changes).map(record).collect()
}

fn serve(curated: &[usize], members: &HashMap<usize, Member>, sold_out: &str) -> Vec<usize> {
    let (mut served, mut pins, mut sunk) = (vec![], BTreeMap::new(), vec![]);
    for &product in curated.iter().filter(|product| members[product].is_shown) {
        match (members[&product].in_stock, sold_out, members[&product].pin) {
            (false, "hide", _) => {}
            (false, "sink", _) => sunk.push(product),
            (_, _, Some(position)) => assert_eq!(pins.insert(position as usize, product), None),
            (_, _, None) => served.push(product),
        }
    }
    for (position, product) in pins {
        served.insert(served.len().min(position - 1), product);
    }
    [served, sunk].concat()
}
