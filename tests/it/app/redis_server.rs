//! A Redis that one test may flush, pause or kill.

use std::{path::PathBuf, process::Stdio};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use redis::FromRedisValue;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{data_dir, eventually};

pub struct RedisServer {
    child: Option<Child>,
    folder: TempDir,
}

impl RedisServer {
    pub async fn start() -> Self {
        let mut server = Self { child: None, folder: TempDir::new().unwrap() };
        server.restart().await;
        server
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("redis.sock")
    }

    pub fn url(&self) -> String {
        format!("redis+unix://{}", self.socket().display())
    }

    pub async fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().await.unwrap();
        }
    }

    /// It comes back with what the last `SAVE` held, if there was one.
    pub async fn restart(&mut self) {
        self.kill().await;
        let mut command =
            Command::new(endcap::local::program("redis-server", &data_dir()).unwrap());
        command
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(self.socket())
            .current_dir(&self.folder);
        self.child = Some(command.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap());
        eventually("Redis answers", async || self.try_query::<String>(&["PING"]).await.is_ok())
            .await;
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.as_ref().unwrap().id().unwrap() as i32), signal).unwrap();
    }

    pub async fn query<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_query(words).await.unwrap()
    }

    pub async fn run(&self, words: &[&str]) {
        self.query(words).await
    }

    /// A category's curated order, straight from its sorted set.
    pub async fn order(&self, category: &str) -> Vec<String> {
        self.query(&["ZREVRANGE", &format!("ranking:category:{{{category}}}"), "0", "-1"]).await
    }

    async fn try_query<T: FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        let config = redis::AsyncConnectionConfig::new().set_response_timeout(None);
        let mut connection = redis::Client::open(self.url())?
            .get_multiplexed_async_connection_with_config(&config)
            .await?;
        redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await
    }
}
