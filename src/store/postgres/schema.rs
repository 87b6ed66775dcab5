//! Brings the database's tables to this version's shape.

use super::pool::Session;
use crate::store::StoreError;

/// Version N is made by the Nth. Add to the end, and never edit one that was released.
const MIGRATIONS: [&str; 3] =
    [include_str!("sql/schema_1.sql"), include_str!("sql/schema_2.sql"), include_str!("sql/schema_3.sql")];

/// Takes turns with other daemons. The number is "rota" in ASCII.
const PREAMBLE: &str = "
    select pg_advisory_xact_lock(1919906913);
    create schema if not exists rota;
    create table if not exists rota.migrations (version integer primary key, at timestamptz not null default now());";

pub async fn migrate(session: &mut Session) -> Result<(), StoreError> {
    for (next, migration) in (1..).zip(MIGRATIONS) {
        if version(session).await? >= next {
            continue;
        }
        // One message is one transaction, which the server finishes without the daemon.
        let script = format!("{PREAMBLE} insert into rota.migrations values ({next}); {migration}");
        if let Err(error) = session.client.batch_execute(&script).await
            && version(session).await? < next
        {
            return Err(error.into());
        }
    }
    check(version(session).await?)
}

pub fn check(version: i32) -> Result<(), StoreError> {
    let known = MIGRATIONS.len() as i32;
    if version > known {
        return Err(StoreError(format!(
            "the database has schema version {version}, and this rota knows only {known}; upgrade rota"
        )));
    }
    Ok(())
}

async fn version(session: &mut Session) -> Result<i32, StoreError> {
    let table = "select from pg_tables where (schemaname, tablename) = ('rota', 'migrations')";
    if session.client.query(table, &[]).await?.is_empty() {
        return Ok(0);
    }
    Ok(session.client.query_one("select coalesce(max(version), 0) from rota.migrations", &[]).await?.try_get(0)?)
}
