use std::{collections::BTreeSet, convert::Infallible, time::Duration};

use anstream::println;
use anyhow::{Context, Result};
use axum::{Router, http::HeaderValue};
use clap::{ArgAction, builder::BoolishValueParser};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio::{net::TcpListener, time::timeout};
use tokio_util::sync::CancellationToken;

use super::stores::{Migrate, Stores};
use crate::{
    domain::MetricId,
    http::{self, App, ServerOptions},
    jobs,
    local::Servers,
    refusal::Refusal,
    services::Services,
};

const LATENCY_BUCKETS: [f64; 9] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0];
/// How long shutdown waits for writes and repairs, after the last connection has closed.
const TASKS_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on
    #[arg(long, env = "ENDCAP_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Whether this instance widens crowded score gaps in the background
    #[arg(long, env = "ENDCAP_RENORMALIZE", default_value = "on", value_name = "on|off")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    renormalize: bool,
    /// The Cache-Control header of the served order, such as "public, s-maxage=5" for a CDN
    #[arg(long, env = "ENDCAP_CACHE_CONTROL", default_value = "private, no-cache")]
    cache_control: HeaderValue,
    /// Origins whose pages may read with a token, such as https://shop.example, separated by commas
    #[arg(long, env = "ENDCAP_CORS_ORIGINS", value_delimiter = ',', value_parser = origin)]
    cors_origins: Vec<HeaderValue>,
    /// Metrics besides sales that the storefront role may rank by, separated by commas
    #[arg(long, env = "ENDCAP_STOREFRONT_METRICS", default_value = "", value_parser = metric_names)]
    storefront_metrics: BTreeSet<MetricId>,
    #[command(flatten)]
    sign_on: super::sign_on::Args,
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = text.trim().trim_end_matches('/').to_lowercase();
    let is_origin = origin
        .split_once("://")
        .is_some_and(|(_, host)| !host.is_empty() && !host.contains(['/', '*']));
    origin
        .parse()
        .ok()
        .filter(|_| is_origin)
        .ok_or("an origin is a scheme and a host, such as https://shop.example")
}

fn metric_names(text: &str) -> Result<BTreeSet<MetricId>, Refusal> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::parse).collect()
}

pub async fn run(stores: &Stores, args: Args) -> Result<()> {
    let public_url = args.sign_on.public_url()?;
    let prepare = async |services: &Services, address: &str| {
        let address = public_url.as_deref().unwrap_or(address);
        services.maintenance.migrate().await?;
        services.leaders.adopt_timezone().await?;
        let link = services.access.setup_link().await?;
        Ok(link.map(|secret| format!("Create the first admin at {address}/setup#{secret}")))
    };
    serve(stores, args, Router::new(), prepare).await
}

/// Runs the server until it is interrupted. `prepare` sets up the database, and may return a message to print.
pub async fn serve(
    stores: &Stores,
    args: Args,
    extra: Router,
    prepare: impl AsyncFnOnce(&Services, &str) -> Result<Option<String>>,
) -> Result<()> {
    let sign_on = args.sign_on.provider()?;
    let mut interrupted = std::pin::pin!(super::interruption()?);
    let metrics = PrometheusBuilder::new().set_buckets(&LATENCY_BUCKETS)?.install_recorder()?;
    let listener = TcpListener::bind(&args.listen)
        .await
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    let address = format!("http://{}", listener.local_addr()?);
    let reachable = address.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");

    let (services, servers) =
        super::until_interrupted(&mut interrupted, stores.open(Migrate::No)).await?;
    let greeting =
        super::until_interrupted(&mut interrupted, prepare(&services, &reachable)).await?;
    let jobs = jobs::start(&services, args.renormalize).await?;
    println!(
        "Endcap is serving on {address}{}",
        greeting.map_or(String::new(), |text| format!("\n{text}"))
    );

    let shutdown = CancellationToken::new();
    let Args { cache_control, cors_origins, storefront_metrics, .. } = args;
    let options = ServerOptions {
        cache_control,
        cors_origins,
        storefront_metrics,
        sign_on,
        metrics: metrics.clone(),
        shutdown: shutdown.clone(),
    };
    let server = tokio::spawn(http::serve(listener, App::new(services.clone(), options), extra));
    tokio::select! {
        () = interrupted => tracing::info!("shutting down"),
        never = upkeep(stores, &services, servers.is_some(), &metrics) => match never {},
    }
    shutdown.cancel();
    server.await?;
    drop(jobs);
    timeout(TASKS_TIMEOUT, services.finish()).await.ok();
    Ok(())
}

/// Runs the metrics recorder's upkeep, and restarts a private server that has died.
async fn upkeep(
    stores: &Stores,
    services: &Services,
    private: bool,
    metrics: &PrometheusHandle,
) -> Infallible {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        metrics.run_upkeep();
        if private
            && !(services.mirror.is_redis_connected() && services.mirror.poller.is_fresh())
            && let Err(error) =
                tokio::task::block_in_place(|| Servers::acquire(&stores.data_dir).map(drop))
        {
            tracing::warn!(%error, "could not restart the private servers");
        }
    }
}
