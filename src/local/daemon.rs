//! A server process that may outlive the command that started it.
//!
//! Its standard input is a locked file, which its workers inherit. So the lock lasts for exactly
//! as long as any of them lives, whereas a process id may be a zombie's or be used again.

use std::{
    fs,
    io::{Read, Write},
    os::unix::{net::UnixStream, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::{
    error::{Error, PathContext},
    files,
};

/// Long enough for Postgres to recover from a crash, or to write its last checkpoint.
const TIMEOUT: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub struct Daemon {
    name: &'static str,
    /// The server's own folder. Its lock file and its log are beside it.
    pub folder: PathBuf,
    pub socket: PathBuf,
    pub pid_file: PathBuf,
}

impl Daemon {
    /// `socket` and `pid_file` are relative to the server's own folder.
    pub fn new(servers: &Path, name: &'static str, socket: &str, pid_file: &str) -> Self {
        let folder = servers.join(name);
        Self { name, socket: folder.join(socket), pid_file: folder.join(pid_file), folder }
    }

    /// Returns once the server is ready, calling `launch` if nothing of an earlier run is left.
    pub fn start(
        &self,
        is_ready: impl Fn() -> bool,
        launch: impl FnOnce() -> Result<Child, Error>,
    ) -> Result<(), Error> {
        let is_ready_or_gone = || Ok(is_ready() || !self.is_alive()?);
        self.wait_until(is_ready_or_gone, "is running but does not answer")?;
        if self.is_alive()? {
            return Ok(());
        }
        let mut child = launch()?;
        thread::spawn(move || child.wait());
        self.wait_until(is_ready_or_gone, "took too long to start")?;
        if self.is_alive()? { Ok(()) } else { Err(self.failure("could not start")) }
    }

    pub fn stop(&self) -> Result<(), Error> {
        // A process id can be reused, so trust the pid file only while the server listens.
        if UnixStream::connect(&self.socket).is_err() {
            return Ok(());
        }
        let pid = files::read_line(&self.pid_file, 0).and_then(|line| line.parse().ok());
        let pid = pid.filter(|&pid| pid > 1).ok_or_else(|| self.failure("has no process id"))?;
        kill(Pid::from_raw(pid), Signal::SIGINT).at_path(&self.pid_file)?;
        self.wait_until(|| Ok(!self.is_alive()?), "took too long to stop")
    }

    /// Spawns the command in its own process group, so that Ctrl-C does not reach it.
    pub fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        let log = files::open(&self.log())?;
        command
            .stdin(files::lock(&self.lock())?)
            .stdout(log.try_clone().at_path(&self.log())?)
            .stderr(log)
            .env_clear()
            .env("LC_ALL", "C")
            .process_group(0)
            .spawn()
            .at_path(Path::new(command.get_program()))
    }

    pub fn responds_to(&self, probe: &[u8]) -> bool {
        let exchange = |mut stream: UnixStream| {
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            stream.write_all(probe)?;
            stream.read_exact(&mut [0])
        };
        UnixStream::connect(&self.socket).and_then(exchange).is_ok()
    }

    pub fn failure(&self, problem: &'static str) -> Error {
        let log = fs::canonicalize(self.log()).unwrap_or_else(|_| self.log());
        let bytes = fs::read(&log).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.lines().collect();
        let last_lines = lines[lines.len().saturating_sub(8)..].join("\n");
        Error::Server { server: self.name, problem, log, last_lines }
    }

    fn wait_until(
        &self,
        is_done: impl Fn() -> Result<bool, Error>,
        problem: &'static str,
    ) -> Result<(), Error> {
        let deadline = Instant::now() + TIMEOUT;
        while !is_done()? {
            if Instant::now() > deadline {
                return Err(self.failure(problem));
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    fn is_alive(&self) -> Result<bool, Error> {
        files::is_locked(&self.lock())
    }

    fn lock(&self) -> PathBuf {
        self.folder.with_extension("lock")
    }

    fn log(&self) -> PathBuf {
        self.folder.with_extension("log")
    }
}

pub fn percent_encoded(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}
