//! A daemon's dealings with the database itself.

use rota::proto::WatchLogRequest;
use rota::store::PostgresStore;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::*;
use crate::harness::postgres::PASSWORD;
use crate::harness::{Process, Sandbox, wait_until};

fn refusal(url: &str) -> String {
    let said = Sandbox::new().rota_with(&[("ROTA_STORE", url), ("ROTA_LOG", "trace")], "serve --listen 127.0.0.1:0");
    let said = said.exits(1).stderr;
    assert!(!said.contains(PASSWORD), "{said}");
    said
}

#[test]
fn daemons_that_start_together_migrate_once_and_a_newer_schema_is_left_alone() {
    let database = Postgres::start();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| PostgresStore::open(&database.url()).unwrap());
        }
    });
    assert_eq!(database.sql("select count(*) = max(version) from rota.migrations"), "t");

    database.sql("insert into rota.migrations values (1000)");
    assert!(refusal(&database.url()).contains("schema version 1000"));
    assert_eq!(database.sql("select count(*) from rota.goals"), "0");
}

#[test]
fn the_password_is_never_shown() {
    let mut database = Postgres::start();
    assert!(refusal(&database.url().replace("rota:", "rota:not-")).contains("password authentication failed"));
    let (sandbox, url) = (Sandbox::new(), database.url());
    assert!(!sandbox.rota_with(&[("ROTA_STORE", &url)], "serve --help").ok().contains(PASSWORD));

    let daemon = Daemon::on(&database);
    database.crash();
    wait_until(|| daemon.process.stderr().contains("lost the store"));
    assert!(!daemon.process.stderr().contains(PASSWORD));
    assert!(refusal(&url).contains("refused"));
}

#[test]
fn tls_is_used_and_the_certificate_is_verified() {
    let database = Postgres::with_settings(|database| {
        for name in ["server", "other"] {
            let flags = format!(
                "req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout data/{name}.key -out data/{name}.crt \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
            );
            Process::spawn(database.command("openssl").args(flags.split(' '))).wait().ok();
        }
        let rule = "hostssl all all 127.0.0.1/32 scram-sha-256";
        std::fs::write(database.dir().join("data/pg_hba.conf"), rule).unwrap();
        "ssl = on".into()
    });
    let trusting = |name| {
        format!("{}?sslmode=verify-full&sslrootcert={}/data/{name}.crt", database.url(), database.dir().display())
    };
    assert!(refusal(&trusting("other")).contains("certificate"));
    assert!(refusal(&trusting("server").replace("127.0.0.1", "localhost")).contains("not valid for name"));

    let daemon = Daemon::with_flags(&format!("--listen 127.0.0.1:0 --store '{}'", trusting("server")));
    daemon.apply(PLAN).ok();
    let connections = "pg_stat_ssl join pg_stat_activity using (pid) where application_name like 'rota%'";
    assert_eq!(database.sql(&format!("select bool_and(ssl) from {connections}")), "t");
}

/// Waiting for a standby that is not there holds a commit just after it was kept, but only if it is synchronous.
#[test]
fn a_commit_is_synchronous_and_runs_once_although_its_answer_is_lost() {
    let database = Postgres::with_settings(|_| "synchronous_commit = off".into());
    let daemon = Daemon::on(&database);
    daemon.apply(PLAN).ok();
    let await_standby = |name: &str| {
        database.sql(&format!("alter system set synchronous_standby_names = '{name}'"));
        database.sql("select pg_reload_conf()");
    };
    await_standby("absent");
    let mut probe = 0;
    let (id, mut add) = crate::harness::wait_for(|| {
        // The server takes a moment to apply the setting.
        probe += 1;
        let mut add = daemon.spawn(&format!("todo add Probe{probe} --id p{probe}"));
        let is_held = || database.sql("select count(*) from pg_stat_activity where wait_event = 'SyncRep'") == "1";
        wait_until(|| add.exited().is_some() || is_held());
        add.exited().is_none().then_some((format!("Probe{probe}"), add))
    });
    database.sql("select pg_terminate_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'");
    add.wait().ok();
    await_standby("");
    assert_eq!(daemon.rota("todo list").ok().matches(&id).count(), 1);
}

#[tokio::test]
async fn health_is_not_serving_and_streams_end_while_the_database_is_lost() {
    let (mut database, [daemon]) = team();
    let channel = Endpoint::from_shared(format!("http://{}", daemon.address())).unwrap().connect().await.unwrap();
    let mut health = HealthClient::new(channel).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    let mut becomes = async |status| while soon(health.message()).await.unwrap().unwrap().status() != status {};
    becomes(ServingStatus::Serving).await;
    let mut log = daemon.client(None).watch(WatchLogRequest { goal: GOAL.into(), after: None });
    soon(log.next()).await.unwrap();
    database.crash();
    becomes(ServingStatus::NotServing).await;
    assert!(soon(log.next()).await.unwrap_err().is_unavailable());
    database.restart();
    becomes(ServingStatus::Serving).await;
    daemon.rota("todo add Third").ok();
}

#[test]
fn idle_daemons_write_nothing() {
    let (database, [a, _b]) = team();
    a.rota("lease acquire a --agent alice").ok();
    let _watcher = a.spawn("log --follow");
    // Every write and every notification takes a transaction id.
    let next_transaction = || database.sql("select pg_snapshot_xmax(pg_current_snapshot())");
    wait_until(|| {
        let before = next_transaction();
        std::thread::sleep(Duration::from_millis(2500));
        next_transaction() == before
    });
}

#[test]
fn a_goal_loads_from_its_checkpoint_without_the_history_below_it() {
    let (database, [mut daemon]) = team();
    let body = "x".repeat(900);
    let todos = (0..1500).map(|number| format!("[[todo]]\nid = 'n{number}'\ntitle = 'Do {number}'\nbody = '{body}'\n"));
    daemon.apply(&format!("[goal]\nid = 'big'\nobjective = 'Grow.'\n{}", todos.collect::<String>())).ok();
    wait_until(|| {
        daemon.rota("--goal big todo add More").ok();
        database.sql("select count(*) from rota.checkpoints where goal = 'big'") != "0"
    });
    let before = daemon.json("--goal big todo list");
    database.sql(
        "delete from rota.history where goal = 'big' and position <= (select max(position) from rota.checkpoints)",
    );
    daemon.restart();
    assert_eq!(daemon.json("--goal big todo list"), before);
}
