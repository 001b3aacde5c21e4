//! Opening a connection to Redis, or to the Redis Cluster that it turns out to be a node of.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, RedisResult, Value,
    aio::MultiplexedConnection, cluster::ClusterClient, cluster_async::ClusterConnection,
    io::tcp::TcpSettings,
};
use tokio::time::timeout;

use super::{
    Error, Result,
    client::{BULK_TIMEOUT, TIMEOUT},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const RECONNECT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub enum RedisConnection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

pub struct Reconnector {
    client: Client,
    /// The cluster's nodes as last seen, since the one in the URL may be the one that has died.
    nodes: Vec<ConnectionInfo>,
    last_attempt: Option<Instant>,
}

impl Reconnector {
    /// Several URLs, separated by spaces, are nodes of one cluster.
    pub fn new(urls: &str) -> Result<Self> {
        let mut urls = urls.split_whitespace();
        let first: ConnectionInfo = urls.next().unwrap_or_default().parse()?;
        let nodes = urls.map(str::parse).collect::<RedisResult<_>>()?;
        Ok(Self { client: Client::open(first.set_tcp_settings(tcp()))?, nodes, last_attempt: None })
    }

    pub async fn connect(&mut self) -> Result<RedisConnection> {
        if self.last_attempt.is_some_and(|attempt| attempt.elapsed() < RECONNECT_INTERVAL) {
            return Err(Error::Disconnected);
        }
        let connection = self.attempt().await;
        self.last_attempt = Some(Instant::now());
        connection
    }

    async fn attempt(&mut self) -> Result<RedisConnection> {
        if self.nodes.is_empty()
            && let Some(single) =
                timeout(CONNECT_TIMEOUT, self.single()).await.map_err(|_| Error::Timeout)??
        {
            return Ok(RedisConnection::Single(single));
        }
        // Long enough to give up on a hung node, and still reach the others.
        timeout(BULK_TIMEOUT, self.cluster()).await.map_err(|_| Error::Timeout)?
    }

    /// `None` if the server is a node of a cluster.
    async fn single(&self) -> Result<Option<MultiplexedConnection>> {
        let config = AsyncConnectionConfig::new().set_response_timeout(None);
        let mut single = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        // Unlike INFO, HELLO needs no permission. A proxy may not know it, so errors are ignored.
        let hello: HashMap<String, Value> =
            redis::cmd("HELLO").query_async(&mut single).await.unwrap_or_default();
        match hello.get("mode") {
            Some(Value::BulkString(mode)) if mode == b"cluster" => Ok(None),
            Some(Value::BulkString(mode)) if mode == b"sentinel" => Err(Error::Sentinel),
            _ => Ok(Some(single)),
        }
    }

    async fn cluster(&mut self) -> Result<RedisConnection> {
        let seed = self.client.get_connection_info();
        let client = ClusterClient::builder([seed].into_iter().chain(&self.nodes).cloned())
            .connection_timeout(TIMEOUT)
            .response_timeout(BULK_TIMEOUT)
            .tcp_settings(tcp())
            .retries(2)
            .build()?;
        let mut cluster = client.get_async_connection().await?;
        // Each range of slots is its bounds, then its nodes; each node starts with a host and a port.
        let ranges: Vec<Vec<Value>> =
            redis::cmd("CLUSTER").arg("SLOTS").query_async(&mut cluster).await?;
        self.nodes = ranges.iter().flatten().filter_map(|node| node_info(seed, node)).collect();
        Ok(RedisConnection::Cluster(cluster))
    }
}

/// Turns off Nagle's algorithm, which would delay requests that share the connection.
fn tcp() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}

/// The address of a node from CLUSTER SLOTS, with the seed's TLS settings and password.
fn node_info(seed: &ConnectionInfo, node: &Value) -> Option<ConnectionInfo> {
    let [Value::BulkString(node_host), Value::Int(node_port), ..] = node.as_sequence()? else {
        return None;
    };
    let mut address = seed.addr().clone();
    let (ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. }) =
        &mut address
    else {
        return None;
    };
    (*host, *port) = (str::from_utf8(node_host).ok()?.into(), (*node_port).try_into().ok()?);
    Some(seed.clone().set_addr(address))
}
