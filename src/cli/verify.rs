use std::{fs, path::PathBuf};

use anstream::println;
use anyhow::{Context, Result, ensure};

use super::progress;
use crate::{features::audit::verify::Heads, services::Services};

#[derive(Default, clap::Args)]
pub struct Args {
    /// Also check that each chain still passes through the heads saved in this file
    #[arg(long, value_name = "FILE")]
    heads: Option<PathBuf>,
    /// If all is well, save each chain's head to this file
    #[arg(long, value_name = "FILE")]
    save_heads: Option<PathBuf>,
}

pub async fn run(services: &Services, args: Args) -> Result<()> {
    let mut saved = Heads::default();
    if let Some(path) = &args.heads {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        saved = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| {
            format!("{} is not a file of heads from --save-heads", path.display())
        })?;
    }
    let bar = progress::bar("Verifying");
    let report =
        services.audit.verify(&saved, |done, total| progress::show(&bar, done, total)).await?;
    drop(bar);
    for (category, time) in &report.dated_ahead {
        println!(
            "category {category:?}: its last change is dated {time:?}, so Postgres's clock was ahead; later changes keep that date until it comes"
        );
    }
    for fault in &report.faults {
        println!("{fault}");
    }
    for subject in &report.busy {
        println!("{subject} changed too often to be compared with Redis; its history is whole");
    }
    ensure!(report.faults.is_empty(), "faults found: {}", report.faults.len());

    if let Some(path) = &args.save_heads {
        let heads = serde_json::to_string_pretty(&report.heads)? + "\n";
        fs::write(path, heads).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let changes: i64 = report.heads.categories.values().map(|head| head.version.0).sum();
    println!(
        "History, current rows and Redis agree (categories: {}, changes: {changes}).",
        report.heads.categories.len()
    );
    Ok(())
}
