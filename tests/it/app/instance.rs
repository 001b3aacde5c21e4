//! One running `endcap serve` or `endcap demo`.

use std::process::{ExitStatus, Stdio};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

pub struct Instance {
    pub url: String,
    pub pid: u32,
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    log: NamedTempFile,
}

impl Instance {
    pub async fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut instance =
            Self { url: String::new(), pid: child.id().unwrap(), child, output, log };
        instance.url = instance.printed_after("Endcap is serving on ").await;
        instance
    }

    /// The rest of the next line of standard output that holds this text.
    pub async fn printed_after(&mut self, text: &str) -> String {
        while let Some(line) = self.output.next_line().await.unwrap() {
            if let Some((_, rest)) = line.split_once(text) {
                return rest.trim().into();
            }
        }
        panic!("it ended without printing {text:?}:\n{}", self.log())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid as i32), signal).unwrap();
    }

    pub async fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.wait().await.unwrap()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            log.lines()
                .filter(|line| !line.contains(r#""level":"INFO""#))
                .for_each(|line| eprintln!("{line}"));
        }
    }
}
