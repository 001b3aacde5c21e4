//! The private Redis. It saves nothing, since all it holds is rebuilt from Postgres.

use std::{
    path::Path,
    process::{Child, Command},
};

use super::{
    Error,
    daemon::{Daemon, percent_encoded},
    files, program,
};

const SOCKET: &str = "redis.sock";
const PID_FILE: &str = "redis.pid";

#[derive(Debug)]
pub struct RedisServer(Daemon);

impl RedisServer {
    pub fn new(servers: &Path) -> Self {
        Self(Daemon::new(servers, "redis", SOCKET, PID_FILE))
    }

    pub fn url(&self) -> String {
        format!("redis+unix://{}", percent_encoded(&self.0.socket))
    }

    pub fn start(&self, data_dir: &Path) -> Result<(), Error> {
        self.0.start(|| self.0.responds_to(b"PING\r\n"), || self.launch(data_dir))
    }

    pub fn stop(&self) -> Result<(), Error> {
        self.0.stop()
    }

    fn launch(&self, data_dir: &Path) -> Result<Child, Error> {
        files::create_folder(&self.0.folder, 0o700)?;
        let mut command = Command::new(program("redis-server", data_dir)?);
        command
            .current_dir(&self.0.folder)
            .args(["--port", "0", "--unixsocket", SOCKET, "--unixsocketperm", "700"])
            .args(["--pidfile", PID_FILE, "--save", "", "--appendonly", "no"]);
        self.0.spawn(command)
    }
}
