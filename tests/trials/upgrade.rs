//! Private data outlives an upgrade of Postgres.

use std::{fs, os::unix::fs::PermissionsExt, process::Output};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::json;

use crate::app::{Api, Instance, bare_command, letters};

#[tokio::test(flavor = "multi_thread")]
async fn a_shop_moves_from_postgres_14_to_a_later_one() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let (data, cluster) = (folder.path(), folder.path().join("servers/postgres/data"));
    let command = |line: &str| {
        let mut command = bare_command();
        command.env("ENDCAP_DATA_DIR", data).args(line.split(' '));
        command
    };
    let run = async |line: &str| {
        let Output { status, stdout, stderr } = command(line).output().await.unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if status.success() { Ok(stdout.trim().to_owned()) } else { Err(stderr) }
    };
    let version =
        || fs::read_to_string(cluster.join("PG_VERSION")).unwrap().trim().parse::<u32>().unwrap();

    // A folder of version 14, as on a machine whose system has since dropped that.
    let postgres = endcap::local::program_of_version("postgres", 14, data).unwrap();
    let path =
        format!("{}:{}", postgres.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let token =
        command("token create --name me --role admin").env("PATH", path).output().await.unwrap();
    let token = String::from_utf8(token.stdout).unwrap();
    assert_eq!(version(), 14);
    let mut instance = Instance::start(&mut command("serve")).await;
    let api = Api::new(&instance.url, token.trim());
    api.shelve("c", &letters("abc")).await;
    let moved = api.send_to("c", "c", json!("top")).await;
    let history = api.all("/v1/history?category=c").await;
    assert!(run("upgrade-postgres").await.unwrap_err().contains("in use"));
    instance.stop(Signal::SIGTERM).await;
    let heads = data.join("heads.json").display().to_string();
    run(&format!("verify --save-heads {heads}")).await.unwrap();

    assert!(run("upgrade-postgres --to 14").await.unwrap_err().contains("version 14"));
    // The copy of an upgrade that is told to stop goes at once, and that of one that is killed at the next command.
    let copy = data.join("servers/next");
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let mut upgrade = command("upgrade-postgres --to 18").spawn().unwrap();
        while !copy.join(".s.PGSQL.5432").exists() {
            assert!(upgrade.try_wait().unwrap().is_none(), "the upgrade ended first");
            tokio::task::yield_now().await;
        }
        kill(Pid::from_raw(upgrade.id().unwrap() as i32), signal).unwrap();
        assert!(!upgrade.wait().await.unwrap().success());
        assert_eq!(copy.exists(), signal == Signal::SIGKILL);
    }
    run("verify").await.unwrap();
    assert!(!copy.exists() && version() == 14);
    assert!(run("upgrade-postgres --to 18").await.unwrap().contains("data.14"));
    assert_eq!(version(), 18);
    // As if it had been killed between its two last steps.
    fs::rename(&cluster, cluster.with_extension("next")).unwrap();

    run(&format!("verify --heads {heads}")).await.unwrap();
    let mut instance = Instance::start(&mut command("serve")).await;
    let api = api.at(&instance);
    assert_eq!(api.all("/v1/history?category=c").await, history);
    api.undo(&moved).await.ok();
    assert_eq!(api.served("c").await.concat(), "abc");
    assert_eq!(api.all_ids("/v1/products?q=PRODUCT+b").await, ["b"]);
    instance.stop(Signal::SIGTERM).await;
}
