//! Servers on loopback ports, set up as a shop's would be: with TLS and passwords.

use std::{
    ffi::OsStr,
    fs,
    net::TcpListener,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::{Pid, User, geteuid},
};
use tempfile::TempDir;

use crate::app::{data_dir, eventually};

/// With characters that a URL has to escape.
pub const PASSWORD: &str = "p@ss/w:rd";
pub const PASSWORD_IN_URL: &str = "p%40ss%2Fw%3Ard";

/// A folder for servers, with a certificate for 127.0.0.1 and the authority that signed it.
pub struct Site {
    folder: TempDir,
    /// Postgres and PgBouncer refuse to run as root.
    account: Option<User>,
}

pub struct Server {
    pub port: u16,
    child: Child,
    /// What it is sent when dropped.
    pub stop: Signal,
}

impl Server {
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal(self.stop);
        self.child.wait().unwrap();
    }
}

/// Below the range that outgoing connections are given, so that none takes it in the meantime.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| rand::random_range(20_000..32_000));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub fn program(name: &str) -> PathBuf {
    endcap::local::program(name, &data_dir()).unwrap()
}

/// Where `scripts/install` may have put a tool.
pub fn tool(name: &str) -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools");
    let folders = [own.join("valkey/bin"), own.join("schemathesis/bin"), "/usr/sbin".into()];
    folders.iter().map(|folder| folder.join(name)).find(|path| path.exists()).unwrap_or(name.into())
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

impl Site {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let account = geteuid().is_root().then(|| User::from_name("nobody").unwrap().unwrap());
        chown(&folder, account.as_ref().map(|user| user.uid.as_raw()), None).unwrap();
        let site = Self { folder, account };
        let certify = |name: &str, more: &str| {
            let line = format!(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
                 -keyout {name}.key -out {name}.pem {more}"
            );
            succeed(site.unprivileged("openssl").args(line.split_whitespace()));
        };
        certify("authority", "");
        certify("stranger", "");
        certify(
            "server",
            "-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 \
             -addext basicConstraints=CA:FALSE",
        );
        certify("shop", "-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE");
        site
    }

    pub fn file(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("LC_ALL", "C").stdin(Stdio::null());
        command
    }

    pub fn unprivileged(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(program);
        if let Some(user) = &self.account {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    pub async fn start(&self, command: &mut Command, port: u16, ready: &str) -> Server {
        let path = self.file(&format!("{port}.log"));
        let log = fs::File::create(&path).unwrap();
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let mut server = Server { port, child, stop: Signal::SIGKILL };
        eventually("the server is ready", async || {
            let log = fs::read_to_string(&path).unwrap();
            assert_eq!(server.child.try_wait().unwrap(), None, "{log}");
            log.contains(ready)
        })
        .await;
        server
    }

    /// Takes only TLS on its port, with a password or, for `template1`, a certificate. Also returns a way in that needs neither.
    pub async fn postgres(&self) -> (Server, String) {
        let (port, folder) = (free_port(), self.file(""));
        fs::write(self.file("password"), PASSWORD).unwrap();
        let options = "-D data -U shop -A scram-sha-256 --pwfile password -E UTF8 --no-sync";
        succeed(self.unprivileged(program("initdb")).args(options.split(' ')));
        let rules = "local all all trust\nhostssl template1 all 127.0.0.1/32 cert\n\
                     hostssl all all 127.0.0.1/32 scram-sha-256\n";
        fs::write(self.file("data/pg_hba.conf"), rules).unwrap();
        let options = format!(
            "-D data -h 127.0.0.1 -p {port} -k {folder} -N 200 --ssl=on \
             --ssl_ca_file=../authority.pem --ssl_cert_file=../server.pem --ssl_key_file=../server.key"
        );
        let mut command = self.unprivileged(program("postgres"));
        let mut server =
            self.start(command.args(options.split(' ')), port, "ready to accept").await;
        // On this one it takes its workers along.
        server.stop = Signal::SIGQUIT;
        (server, format!("host={folder} port={port} user=shop dbname=postgres"))
    }

    /// In transaction mode, with few connections to share.
    pub async fn pgbouncer(&self, postgres: &Server) -> Server {
        let port = free_port();
        fs::write(self.file("users"), format!("\"shop\" \"{PASSWORD}\"\n")).unwrap();
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             pool_mode = transaction\ndefault_pool_size = 30\nmax_client_conn = 200\nserver_round_robin = 1\n\
             auth_type = scram-sha-256\nauth_file = users\nserver_tls_sslmode = require\n",
            postgres.port
        );
        fs::write(self.file("pgbouncer.ini"), settings).unwrap();
        let mut command = self.unprivileged(tool("pgbouncer"));
        self.start(command.arg("pgbouncer.ini"), port, "process up").await
    }

    /// Takes only TLS and a password.
    pub async fn redis(&self, program: PathBuf, in_cluster: bool) -> Server {
        let port = free_port();
        let mut options = format!(
            "--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no \
             --tls-cert-file server.pem --tls-key-file server.key --tls-ca-cert-file authority.pem \
             --requirepass {PASSWORD} --dbfilename {port}.rdb"
        );
        if in_cluster {
            options += &format!(
                " --cluster-enabled yes --cluster-config-file {port}.conf --cluster-port {} \
                 --cluster-node-timeout 3000 --cluster-replica-validity-factor 0 --tls-cluster yes \
                 --tls-replication yes --masterauth {PASSWORD} --repl-diskless-sync-delay 0",
                free_port()
            );
        }
        let mut command = self.command(program);
        self.start(command.args(options.split(' ')), port, "Ready to accept").await
    }

    pub fn redis_cli(&self, server: &Server, line: &str) -> String {
        let options = format!("--tls --cacert authority.pem -p {} {line}", server.port);
        let mut command = self.command(program("redis-cli"));
        command.env("REDISCLI_AUTH", PASSWORD).args(options.split(' '));
        tokio::task::block_in_place(|| succeed(&mut command))
    }
}
