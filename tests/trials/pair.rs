//! A Postgres primary and its synchronous standby, which can change places.

use std::{fs, path::PathBuf};

use nix::sys::signal::Signal;

use crate::{
    app::{connect, eventually},
    servers::{Server, Site, free_port, program, succeed},
};

pub struct Pair {
    servers: [Option<Server>; 2],
    pub ports: [u16; 2],
    /// Which of the two it is.
    pub primary: usize,
    site: Site,
}

impl Pair {
    pub async fn start() -> Self {
        let mut pair = Self {
            servers: [None, None],
            ports: [free_port(), free_port()],
            primary: 0,
            site: Site::new(),
        };
        let options = "-D 0 -U shop -A trust -E UTF8 --no-sync";
        succeed(pair.site.unprivileged(program("initdb")).args(options.split(' ')));
        pair.mend().await;
        pair
    }

    pub fn socket(&self, server: usize) -> PathBuf {
        self.site.file(&format!(".s.PGSQL.{}", self.ports[server])).into()
    }

    /// To the primary.
    pub fn direct(&self) -> String {
        format!(
            "host={} port={} user=shop dbname=postgres",
            self.site.file(""),
            self.ports[self.primary]
        )
    }

    pub fn stop_primary(&mut self, how: Signal) {
        let mut server = self.servers[self.primary].take().unwrap();
        server.stop = how;
        tokio::task::block_in_place(|| drop(server));
    }

    /// The primary dies, and its data is lost.
    pub async fn promote(&mut self) {
        self.stop_primary(Signal::SIGQUIT);
        fs::remove_dir_all(self.site.file(&self.primary.to_string())).unwrap();
        self.primary = 1 - self.primary;
        connect(&self.direct()).await.batch_execute("SELECT pg_promote()").await.unwrap();
    }

    /// Starts whichever is down, and waits until the standby has every commit.
    pub async fn mend(&mut self) {
        if self.servers[self.primary].is_none() {
            self.launch(self.primary).await;
        }
        let standby = 1 - self.primary;
        if self.servers[standby].is_none() {
            let mut copy = self.site.unprivileged(program("pg_basebackup"));
            copy.args([
                "-R",
                "-c",
                "fast",
                "--no-sync",
                "-D",
                &standby.to_string(),
                "-d",
                &self.direct(),
            ]);
            tokio::task::block_in_place(|| succeed(&mut copy));
            self.launch(standby).await;
        }
        let (sql, in_step) = (
            connect(&self.direct()).await,
            "SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'",
        );
        eventually("the standby is in step", async || {
            sql.query(in_step, &[]).await.unwrap().len() == 1
        })
        .await;
    }

    async fn launch(&mut self, server: usize) {
        let port = self.ports[server];
        // Only processes are killed here, never the machine, so nothing needs to reach the disk.
        let options = format!(
            "-D {server} -h 127.0.0.1 -p {port} -k {} -N 200 --fsync=off --synchronous_standby_names=* \
             --wal_keep_size=512MB --wal_retrieve_retry_interval=100ms",
            self.site.file("")
        );
        let mut command = self.site.unprivileged(program("postgres"));
        let mut started =
            self.site.start(command.args(options.split(' ')), port, "ready to accept").await;
        started.stop = Signal::SIGQUIT;
        self.servers[server] = Some(started);
    }
}
