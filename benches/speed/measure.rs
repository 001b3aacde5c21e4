//! Taking turns, and reporting medians.

use std::{io::Write, ops::Range, time::Instant};

use crate::app::{Instance, TestApp};

const ROUNDS: usize = 5;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs `N` contenders in alternation, so that a slow minute hits them all alike. Each run gives
/// `M` figures, whose medians are returned.
pub async fn alternate<const N: usize, const M: usize>(
    mut run: impl AsyncFnMut(usize) -> [f64; M],
) -> [[f64; M]; N] {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (contender, runs) in runs.iter_mut().enumerate() {
            runs.push(run(contender).await);
        }
    }
    runs.map(|runs| {
        std::array::from_fn(|figure| median(runs.iter().map(|run| run[figure]).collect()))
    })
}

/// The median time of `count` calls, in milliseconds.
pub async fn milliseconds(count: usize, mut work: impl AsyncFnMut()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..count {
        let started = Instant::now();
        work().await;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    median(times)
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    fn verdict(&self, value: f64) -> String {
        let (met, target) = match *self {
            Self::AtLeast(least) => (value >= least, format!("at least {least}")),
            Self::AtMost(most) => (value <= most, format!("at most {most}")),
        };
        format!("{} ({target})", if met { "met" } else { "MISSED" })
    }

    pub fn figure(self, what: &str, value: f64) {
        println!("  {what:<62} {value:>10.2} {:>29}  {}", "", self.verdict(value));
    }

    pub fn ratio(self, what: &str, own: f64, peer: f64) {
        let ratio = own / peer;
        println!(
            "  {what:<62} {own:>10.2} beside {peer:>10.2} = {ratio:>7.2} x  {}",
            self.verdict(ratio)
        );
    }
}

/// Imports products `p0`, `p1`, … with a shop's usual details, and waits until Redis has them.
pub async fn load(app: &TestApp, products: Range<usize>, category: impl Fn(usize) -> String) {
    let mut file = std::io::BufWriter::new(tempfile::NamedTempFile::with_suffix(".csv").unwrap());
    writeln!(file, "id,name,category,price,currency,image_url,url").unwrap();
    for n in products {
        let (category, price) = (category(n), 10 + n % 90);
        writeln!(
            file,
            "p{n},Merino jumper {n},{category},{price}.90,EUR,https://cdn.example/{n}.jpg,/p/{n}"
        )
        .unwrap();
    }
    let file = file.into_inner().unwrap();
    app.cli(&["import", file.path().to_str().unwrap()]).await;
    settle(app).await;
}

/// Gets Postgres's housekeeping after a bulk load out of the way.
pub async fn settle(app: &TestApp) {
    for statement in ["VACUUM ANALYZE", "CHECKPOINT"] {
        app.stores.sql().await.batch_execute(statement).await.unwrap();
    }
}

/// The most that the process has had resident. Linux only.
pub fn peak_megabytes(instance: &Instance) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", instance.pid)).unwrap();
    let kilobytes = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    kilobytes.parse::<f64>().unwrap() / 1024.0
}
