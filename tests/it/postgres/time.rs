//! Leases and deadlines belong to the database, not to a daemon.

use rota::data_dir::DataDir;
use rota::engine::{Clock, Reading};
use rota::proto::{AcquireLeaseRequest, ListLeasesRequest};
use rota::server::{self, Config};

use super::*;
use crate::harness::{Signal, wait_until};

const ENDED: &str = "ran out";

#[tokio::test(flavor = "multi_thread")]
async fn a_daemon_whose_clock_is_a_day_ahead_agrees_with_the_others() {
    let (database, [a]) = team();
    a.rota("lease acquire a --agent alice --ttl 1h").ok();
    let dir = tempfile::tempdir().unwrap();
    let clock = Clock::new(|| {
        let reading = Reading::system();
        Reading { wall: reading.wall + rota::proto::Duration::from_hours(24), ..reading }
    });
    let (data, listen) = (DataDir::new(dir.path()), "127.0.0.1:0".parse().unwrap());
    let config = Config { store: Some(database.url()), clock, ..Config::new(data.clone(), listen) };
    tokio::spawn(server::Daemon::open(config).await.unwrap().serve(std::future::pending()));

    let skewed = Client::new(Target::Local { dir: data, token: None });
    let leases = skewed.list(ListLeasesRequest { goal: GOAL.into(), page: None }).await.unwrap();
    assert!(leases.len() == 1 && !leases[0].graced);
    a.rota("todo add Third --id c").ok();
    let acquire =
        AcquireLeaseRequest { goal: GOAL.into(), agent: "bob".into(), todo: "c".into(), ..Default::default() };
    let time = skewed.call(acquire).await.unwrap().receipt.unwrap().time.unwrap();
    assert!((time - Reading::system().wall).millis().abs() < PATIENCE.as_millis() as i64);
}

#[test]
fn a_deadline_fires_once_although_its_daemon_is_gone() {
    let (database, [mut a, b, c]) = team();
    a.rota("lease acquire a --agent alice --ttl 2s").ok();
    a.kill();
    // No call may prompt it.
    wait_until(|| {
        database.sql(&format!("select count(*) from rota.history where position('{ENDED}' in entries) > 0")) != "0"
    });
    assert_eq!([b, c].map(|daemon| daemon.rota("log").ok().matches(ENDED).count()), [1, 1]);
}

/// Since when some daemon has been serving, as the daemons that are serving now have it.
fn served_since(database: &Postgres) -> String {
    database
        .sql("select max(split_part(application_name, ' ', 3)) from pg_stat_activity where application_name ~ '^rota '")
}

#[test]
fn one_daemons_restart_or_freeze_is_no_outage() {
    let (database, [mut a, b]) = team();
    b.rota("lease acquire a --agent alice --ttl 30s").ok();
    // A machine so loaded that it stalls both daemons does have an outage, so that try says nothing.
    wait_until(|| {
        let since = served_since(&database);
        let epoch = b.json("lease list")["leases"][0]["fence"]["epoch"].clone();
        let lease = b.json(&format!("lease renew a --epoch {epoch}"))["lease"].clone();
        a.restart();
        a.signal(Signal::STOP);
        std::thread::sleep(Duration::from_millis(1500));
        a.signal(Signal::CONT);
        let (after, had_outage) = (a.json("lease list")["leases"][0].clone(), served_since(&database) != since);
        assert!(had_outage || after == lease, "{lease} became {after}");
        !had_outage
    });
}

#[test]
fn a_lease_outlives_an_outage_of_the_database_or_of_every_daemon() {
    for database_fails in [true, false] {
        let (mut database, mut daemons) = team::<2>();
        let lease = daemons[0].json("lease acquire a --agent alice --ttl 5s")["lease"].clone();
        match database_fails {
            true => database.crash(),
            false => daemons.iter_mut().for_each(|daemon| daemon.signal(Signal::STOP)),
        }
        std::thread::sleep(Duration::from_secs(5));
        match database_fails {
            true => database.restart(),
            false => daemons.iter_mut().for_each(|daemon| daemon.signal(Signal::CONT)),
        }
        daemons[1].rota(&format!("lease renew a --epoch {}", lease["fence"]["epoch"])).ok();
    }
}
