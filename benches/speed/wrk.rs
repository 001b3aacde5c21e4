//! Load from wrk.

use tokio::process::Command;

use crate::app::Api;

pub const SECONDS: u64 = 4;

const REPORT: &str = r#"
function done(summary, latency)
  local errors = summary.errors
  io.stderr:write(string.format("%f %f %f %d", summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end"#;

pub struct Load {
    pub per_second: f64,
    pub median_ms: f64,
    pub p99_ms: f64,
}

/// Requests `path` over and over, unless `script` defines other requests. Any error is fatal.
pub async fn run(api: &Api, connections: usize, path: &str, script: &str) -> Load {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("math.randomseed({})\n{script}{REPORT}", rand::random::<u32>()))
        .unwrap();
    let output = Command::new("wrk")
        .args(["-t1", &format!("-c{connections}"), &format!("-d{SECONDS}s"), "--timeout", "10s"])
        .args([
            "-H",
            &format!("Authorization: Bearer {}", api.token),
            &format!("{}{path}", api.url),
            "-s",
        ])
        .arg(file.path())
        .output();
    let report = String::from_utf8(output.await.unwrap().stderr).unwrap();
    match report.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[per_second, median_ms, p99_ms, 0.0]) => Load { per_second, median_ms, p99_ms },
        _ => panic!("wrk met errors on {path}: {report}"),
    }
}

/// A script whose requests get the path that a Lua expression gives.
pub fn paths(expression: &str) -> String {
    format!("function request() return wrk.format(nil, {expression}) end")
}

/// Moves a random one of the first `size` products to a random position.
pub async fn moves(api: &Api, connections: usize, category: &str, size: usize) -> Load {
    moves_with("nil", api, connections, category, size).await
}

/// The same, with the headers that a Lua expression gives in place of the token.
pub async fn moves_with(
    headers: &str,
    api: &Api,
    connections: usize,
    category: &str,
    size: usize,
) -> Load {
    let script = format!(
        r#"function request()
             local body = '{{"ops":[{{"op":"move","products":["p%d"],"to":{{"position":%d}}}}]}}'
             return wrk.format("POST", nil, {headers}, body:format(math.random({size}) - 1, math.random({size})))
           end"#
    );
    run(api, connections, &format!("/v1/categories/{category}/changes"), &script).await
}
