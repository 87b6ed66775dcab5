//! The order in which runners land on one branch.
//!
//! It only saves checks from being wasted: compare-and-set keeps the branch right without it. A place counts while its
//! runner is alive and its lease is proven, so one that is killed or frozen holds nobody up for long.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tempfile::NamedTempFile;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::client::{Proof, Uptime};
use crate::host::Halt;
use crate::host::process::Site;

const POLL: Duration = Duration::from_millis(10);

/// A locked file, named for when it was made, that holds the uptime until which its lease is proven.
pub struct QueueTicket {
    file: NamedTempFile,
    renewals: JoinHandle<Option<()>>,
}

impl QueueTicket {
    /// Returns once all that came earlier are done. A site with no lease does not queue.
    pub async fn wait_for_turn(queue: &Path, site: &Site) -> Result<Option<Self>, Halt> {
        let Some(proof) = site.leash.proof.clone() else { return Ok(None) };
        let ticket = Self::take(queue, proof)?;
        site.unless_halted(ticket.wait()).await??;
        Ok(Some(ticket))
    }

    fn take(queue: &Path, mut proof: watch::Receiver<Proof>) -> Result<Self> {
        fs::create_dir_all(queue)?;
        let file =
            tempfile::Builder::new().prefix(&format!("{:024}-", Uptime::now().0.as_nanos())).tempfile_in(queue)?;
        file.as_file().lock()?;
        let copy = file.reopen()?;
        let publish = move |proof: &Proof| {
            let until = if let Proof::Until(Uptime(until)) = proof { until.as_millis() } else { 0 };
            copy.write_all_at(&until.to_be_bytes(), 0)
        };
        publish(&proof.borrow_and_update())?;
        let renewals = tokio::spawn(async move {
            loop {
                proof.changed().await.ok()?;
                publish(&proof.borrow_and_update()).ok()?;
            }
        });
        Ok(Self { file, renewals })
    }

    /// Each place ahead ends with its turn at the latest.
    async fn wait(&self) -> Result<()> {
        let mine = self.file.path();
        while fs::read_dir(mine.parent().unwrap_or(mine))?
            .flatten()
            .any(|other| *other.path() < *mine && counts(&other.path()))
        {
            sleep(POLL).await;
        }
        Ok(())
    }
}

impl Drop for QueueTicket {
    fn drop(&mut self) {
        self.renewals.abort();
    }
}

fn counts(place: &Path) -> bool {
    let mut until = [0; 16];
    // An empty one is still being taken.
    let Some(file) = File::open(place).ok().filter(|file| file.read_exact_at(&mut until, 0).is_ok()) else {
        return false;
    };
    if file.try_lock_shared().is_ok() {
        let _ = fs::remove_file(place);
        return false;
    }
    Uptime::now().0.as_millis() < u128::from_be_bytes(until)
}
