//! The private servers: started, shared, stopped and killed for real.

use std::{
    fs,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        net::UnixStream,
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Barrier,
    thread,
};

use endcap::local::{Error, Servers, program};
use nix::{
    sys::signal::{Signal, kill},
    unistd::{Pid, getpgid},
};
use tempfile::TempDir;

const POSTGRES_PID: &str = "servers/postgres/data/postmaster.pid";
const REDIS_PID: &str = "servers/redis/redis.pid";

/// A folder that no other user can enter, as `mktemp -d` makes it.
fn closed_folder() -> TempDir {
    let permissions = fs::Permissions::from_mode(0o700);
    tempfile::Builder::new().permissions(permissions).tempdir_in("/tmp").unwrap()
}

fn psql(servers: &Servers, data_dir: &Path, sql: &str) -> String {
    let output = Command::new(program("psql", data_dir).unwrap())
        .args(["-XAtq", "-c", sql, &servers.database_url()])
        .env("PGCLIENTENCODING", "UTF8")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn redis<T: redis::FromRedisValue>(servers: &Servers, words: &[&str]) -> T {
    let client = redis::Client::open(servers.redis_url()).unwrap();
    redis::cmd(words[0]).arg(&words[1..]).query(&mut client.get_connection().unwrap()).unwrap()
}

fn pids(data_dir: &Path) -> [Pid; 2] {
    [POSTGRES_PID, REDIS_PID].map(|file| {
        let text = fs::read_to_string(data_dir.join(file)).unwrap();
        Pid::from_raw(text.lines().next().unwrap().parse().unwrap())
    })
}

fn listening(data_dir: &Path) -> [bool; 2] {
    ["servers/postgres/.s.PGSQL.5432", "servers/redis/redis.sock"]
        .map(|socket| UnixStream::connect(data_dir.join(socket)).is_ok())
}

#[test]
fn the_servers_are_private_durable_and_know_unicode() {
    let folder = closed_folder();
    let servers = Servers::acquire(folder.path()).unwrap();
    let ask = |sql: &str| psql(&servers, folder.path(), sql);

    assert_eq!(ask("SHOW listen_addresses"), "");
    assert_eq!(redis::<Vec<String>>(&servers, &["CONFIG", "GET", "port"]), ["port", "0"]);
    for server in ["servers/postgres", "servers/redis"] {
        assert_eq!(fs::metadata(folder.path().join(server)).unwrap().mode() & 0o777, 0o700);
    }
    assert_eq!(ask("SHOW fsync"), "on");
    assert_eq!(ask("SHOW max_connections"), "200");
    assert_eq!(ask("SELECT lower('ÉTÉ'), 'ЧАЙ' ILIKE 'чай', length('é')"), "été|t|1");
    ask("CREATE DATABASE another");
    for pid in pids(folder.path()) {
        assert_eq!(getpgid(Some(pid)), Ok(pid), "Ctrl-C would reach this server");
    }
}

#[test]
fn the_last_holder_stops_the_servers_and_the_data_stays() {
    let folder = closed_folder();
    let first = Servers::acquire(folder.path()).unwrap();
    let second = Servers::acquire(folder.path()).unwrap();
    psql(&first, folder.path(), "CREATE TABLE kept AS SELECT 42");

    drop(first);
    assert_eq!(listening(folder.path()), [true, true]);
    drop(second);
    assert_eq!(listening(folder.path()), [false, false]);

    let again = Servers::acquire(folder.path()).unwrap();
    assert_eq!(psql(&again, folder.path(), "TABLE kept"), "42");
}

#[test]
fn threads_that_arrive_together_share_one_pair_of_servers() {
    let folder = closed_folder();
    let all_counted = Barrier::new(6);
    let visit = || {
        let servers = Servers::acquire(folder.path());
        let count = servers.as_ref().map(|servers| redis::<u32>(servers, &["INCR", "visits"]));
        all_counted.wait();
        count.unwrap()
    };
    let mut counts = thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(visit)).map(|thread| thread.join().unwrap())
    });
    counts.sort();
    assert_eq!(counts, [1, 2, 3, 4, 5, 6]);
    assert_eq!(listening(folder.path()), [false, false]);
}

#[test]
fn killed_servers_come_back_at_the_same_address_even_if_their_id_is_in_use() {
    let folder = closed_folder();
    let survivor = Servers::acquire(folder.path()).unwrap();
    psql(&survivor, folder.path(), "CREATE TABLE kept AS SELECT 42");
    let [postgres, redis_server] = pids(folder.path());
    kill(postgres, Signal::SIGKILL).unwrap();
    kill(redis_server, Signal::SIGKILL).unwrap();

    let pid_file = folder.path().join(POSTGRES_PID);
    let owner = fs::metadata(&pid_file).unwrap();

    let mut bystander = Command::new("cat").uid(owner.uid()).stdin(Stdio::piped()).spawn().unwrap();
    let stale = fs::read_to_string(&pid_file).unwrap();
    let reused = stale.replacen(&postgres.to_string(), &bystander.id().to_string(), 1);
    fs::write(&pid_file, reused).unwrap();

    let _restarter = Servers::acquire(folder.path()).unwrap();
    assert_eq!(psql(&survivor, folder.path(), "TABLE kept"), "42");
    assert_eq!(redis::<String>(&survivor, &["PING"]), "PONG");
    assert!(bystander.wait().unwrap().success());
}

#[test]
fn a_first_start_that_was_cut_short_is_done_again() {
    let folder = closed_folder();
    let unfinished = folder.path().join("servers/postgres/data.new");
    fs::create_dir_all(&unfinished).unwrap();
    fs::write(unfinished.join("PG_VERSION"), "15\n").unwrap();

    let servers = Servers::acquire(folder.path()).unwrap();
    assert_eq!(psql(&servers, folder.path(), "SELECT 1"), "1");
}

#[tokio::test]
async fn awkward_paths_work() {
    let folder = closed_folder();
    let to_root: PathBuf = std::env::current_dir().unwrap().iter().skip(1).map(|_| "..").collect();
    let relative = to_root.join(folder.path().strip_prefix("/").unwrap());
    let long = relative.join("a, very long name ".repeat(10));

    for data_dir in [folder.path().join("Zoë's shop #1 100%?"), long] {
        let servers = Servers::acquire(&data_dir).unwrap();
        assert_eq!(psql(&servers, &data_dir, "SELECT 1"), "1");
        assert_eq!(redis::<String>(&servers, &["PING"]), "PONG");
        tokio_postgres::connect(&servers.database_url(), tokio_postgres::NoTls)
            .await
            .map(drop)
            .unwrap();
    }
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let folder = closed_folder();
    drop(Servers::acquire(folder.path()).unwrap());
    let settings = folder.path().join("servers/postgres/data/postgresql.auto.conf");
    fs::write(settings, "shared_buffers = plenty\n").unwrap();

    let message = Servers::acquire(folder.path()).unwrap_err().to_string();
    assert!(message.contains("could not start") && message.contains("plenty"), "{message}");
}

#[test]
fn a_cluster_gets_the_postgres_of_its_own_version() {
    let folder = closed_folder();
    let cluster = folder.path().join("servers/postgres/data");
    let install = folder.path().join("programs/postgres-99");
    let bin = install.join("envs/server/bin");
    fs::create_dir_all(&cluster).unwrap();
    fs::create_dir_all(&bin).unwrap();
    fs::write(cluster.join("PG_VERSION"), "99\n").unwrap();
    fs::write(install.join("finished"), "").unwrap();
    // Written by a child: a file that this process has had open for writing may be "busy".
    let script = r"printf '#!/bin/sh\necho postgres 99.1\n' > postgres && chmod +x postgres";
    assert!(Command::new("sh").args(["-c", script]).current_dir(&bin).status().unwrap().success());

    let expected = bin.join("postgres").canonicalize().unwrap();
    assert_eq!(program("postgres", folder.path()).unwrap(), expected);
    assert!(matches!(program("pg_nonesuch", folder.path()), Err(Error::NoSuchProgram(_))));
}
