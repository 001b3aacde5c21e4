use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

use crate::{
    domain::CategoryId, features::catalog::export::ExportOrder, files::ExportFormat,
    services::Services,
};

#[derive(clap::Args)]
pub struct Args {
    /// The category to export
    #[arg(long, value_name = "ID")]
    category: CategoryId,
    /// By default xlsx if the output's name ends so, else csv
    #[arg(long)]
    format: Option<ExportFormat>,
    /// Which order to write
    #[arg(long, default_value = "curated")]
    order: ExportOrder,
    /// Write to this file, rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(
    services: &Services,
    Args { category, format, order, output }: Args,
) -> Result<()> {
    let extension = output.as_ref().and_then(|path| path.extension());
    let named_xlsx = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
    let format = format.unwrap_or(if named_xlsx { ExportFormat::Xlsx } else { ExportFormat::Csv });
    let to_terminal = output.is_none() && std::io::stdout().is_terminal();
    ensure!(
        format == ExportFormat::Csv || !to_terminal,
        "a workbook is not text; give --output FILE"
    );

    let bytes = services.catalog.export(&category, None, format, order).await?.bytes;
    match output {
        Some(path) => {
            std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
        }
        None => match std::io::stdout().write_all(&bytes) {
            // A broken pipe is not an error: the reader, such as `head`, has seen enough.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        },
    }
}
