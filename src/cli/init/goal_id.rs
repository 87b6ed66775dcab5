//! Chooses a goal id that no other project has in this data directory.
//!
//! The store learns of a goal only at `rota up`, and two projects may both run `rota init` before that. So each id that
//! is handed out is also reserved, by a file that names the project's directory.

use std::ffi::OsString;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;
use tokio::task::spawn_blocking;
use xxhash_rust::xxh3::xxh3_64;

use crate::cli::common::{Common, variable};
use crate::client::{Client, Target};
use crate::data_dir::DataDir;
use crate::kernel::{Key, Stored};
use crate::proto::{Goal, ListGoalsRequest};
use crate::server::open_store;
use crate::store::embedded::OpenError;
use crate::store::{EmbeddedStore, Store, StoreError};

/// How long to wait for a store that another command has open, or for a daemon that is starting.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
const LOCK_POLL: Duration = Duration::from_millis(20);

/// The first of `name`, `name-2`, `name-3`… that is free. A new goal would take the commits of one of the `earlier`
/// goals for its own work.
pub async fn reserve_next_free(common: &Common, name: &str, project: &Path, earlier: Vec<String>) -> Result<String> {
    let taken = [stored_goals(common).await?, earlier].concat();
    let data = common.data_dir()?;
    let mut id = name.to_owned();
    let mut suffix = 1;
    while taken.contains(&id) || reserve(&data, &id, project)? != project {
        suffix += 1;
        id = format!("{name}-{suffix}");
    }
    Ok(id)
}

pub async fn reserve_exactly(common: &Common, id: &str, project: &Path) -> Result<String> {
    let advice = "choose another id with --goal, or leave out --goal and ROTA_GOAL to get a free one";
    if stored_goals(common).await?.iter().any(|stored| stored == id) {
        bail!("the goal id {id} is in use; {advice}");
    }
    let data = common.data_dir()?;
    let holder = reserve(&data, id, project)?;
    if holder != project {
        bail!(
            "the goal id {id} is in use by a plan that was written in {}; {advice}. If that plan is gone, delete {}",
            holder.display(),
            reservation_file(&data, id).display()
        );
    }
    Ok(id.to_owned())
}

/// Reserves the id for `project` unless it is reserved already, and returns the directory that holds it.
fn reserve(data: &DataDir, id: &str, project: &Path) -> Result<PathBuf> {
    let file = reservation_file(data, id);
    let attempt = || {
        data.create()?;
        fs::create_dir_all(reservations(data))?;
        // The file gets its name only once it is complete, so a concurrent `rota init` never reads half of it.
        let mut draft = NamedTempFile::new_in(reservations(data))?;
        draft.write_all(project.as_os_str().as_bytes())?;
        match draft.persist_noclobber(&file) {
            Ok(_) => Ok(project.to_owned()),
            Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => {
                Ok(OsString::from_vec(fs::read(&file)?).into())
            }
            Err(failed) => Err(failed.error),
        }
    };
    attempt().with_context(|| format!("cannot reserve the goal id {id} in {}", data.path().display()))
}

fn reservations(data: &DataDir) -> PathBuf {
    data.path().join("goal-ids")
}

/// The name is a hash, because an id can be longer than a file name, and `--goal` has not been validated yet.
fn reservation_file(data: &DataDir, id: &str) -> PathBuf {
    reservations(data).join(format!("{:016x}", xxh3_64(id.as_bytes())))
}

async fn stored_goals(common: &Common) -> Result<Vec<String>> {
    let began = Instant::now();
    loop {
        let goals = ask_daemon_or_store(common).await;
        let is_locked = goals.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(OpenError::Locked(_))));
        if !is_locked || began.elapsed() > LOCK_TIMEOUT {
            return goals.context("cannot find out which goal ids are in use");
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

async fn ask_daemon_or_store(common: &Common) -> Result<Vec<String>> {
    match common.target()? {
        Target::Local { dir, .. } if dir.address().is_err() => read_store(&dir).await,
        target => {
            let goals = Client::new(target).list(ListGoalsRequest::default()).await?;
            Ok(goals.into_iter().map(|goal| goal.id).collect())
        }
    }
}

/// The store is read with no engine, so that no deadline fires and no goal changes.
async fn read_store(data: &DataDir) -> Result<Vec<String>> {
    let database = variable("ROTA_STORE");
    if database.is_none() && !EmbeddedStore::exists(data.path()) {
        return Ok(Vec::new());
    }
    let (store, _) = open_store(data, database).await?;
    spawn_blocking(move || {
        let goals = live_goals(&*store);
        store.close()?;
        Ok(goals?)
    })
    .await?
}

/// The store also lists goals that were deleted, since it keeps their history.
fn live_goals(store: &dyn Store) -> Result<Vec<String>, StoreError> {
    let is_goal_record = |key: &[u8]| Key::decode(key).is_some_and(|key| key.kind == Goal::KIND);
    let mut live = Vec::new();
    for id in store.goals()? {
        if store.open_records(&id)?.records.iter().any(|(key, _)| is_goal_record(key)) {
            live.push(id);
        }
    }
    Ok(live)
}
