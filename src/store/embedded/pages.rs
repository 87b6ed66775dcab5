//! The one place that calls sled, which holds numbered pages. Any failure, or panic, becomes [`Error::Heads`].

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use super::codec::short_checksum;
use super::error::{At, Error, Result};
use super::files;
use super::lock::Lock;

const CACHE_BYTES: u64 = 4 << 20;
/// Each of the 256 shards of sled's cache evicts only on every 64th access. Without a few more for each read, scattered
/// reads would hold thousands of nodes beyond the cache's size.
const EXTRA_TOUCHES: usize = 5;
const LOCK_POLL: Duration = Duration::from_millis(5);
const LOCK_POLLS: usize = 2000;

/// Points to a page. One that is missing, stale or altered fails this checksum.
#[derive(Clone, Copy)]
pub struct Link {
    pub id: u64,
    pub checksum: u32,
}

/// The default is closed, and fails every call.
#[derive(Default)]
pub struct Pages(Option<sled::Db>);

impl Pages {
    pub fn open(lock: &Lock, dir: &Path) -> Result<Self> {
        wait_for_lock(dir);
        lock.ensure_held()?;
        // Without its periodic flush, sled writes only when it is told to.
        let config = sled::Config::new().path(dir).cache_capacity(CACHE_BYTES).flush_every_ms(None);
        let pages = Self(Some(guard(|| config.open())?));
        lock.ensure_held()?;
        files::walk(dir, &make_private)?;
        Ok(pages)
    }

    pub fn get(&self, link: Link) -> Result<sled::IVec> {
        let key = link.id.to_be_bytes();
        self.call(|db| (0..EXTRA_TOUCHES).try_for_each(|_| db.contains_key(key).map(drop)))?;
        match self.call(|db| db.get(key))? {
            Some(page) if short_checksum(&page) == link.checksum => Ok(page),
            _ => Err(Error::Heads(format!("page {} is missing or altered", link.id))),
        }
    }

    pub fn put(&self, id: u64, page: &[u8]) -> Result<Link> {
        self.call(|db| db.insert(id.to_be_bytes(), page))?;
        Ok(Link { id, checksum: short_checksum(page) })
    }

    pub fn remove(&self, id: u64) -> Result<()> {
        self.call(|db| db.remove(id.to_be_bytes())).map(drop)
    }

    /// Hands all writes to the kernel. They then survive the process, but not a power loss: this is no fsync.
    pub fn flush(&self) -> Result<()> {
        self.call(|db| db.flush()).map(drop)
    }

    fn call<T>(&self, call: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T> {
        let db = self.0.as_ref().ok_or_else(|| Error::Heads("it is not open".into()))?;
        guard(|| call(db))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let db = self.0.take();
        let _ = catch_unwind(AssertUnwindSafe(|| drop(db)));
    }
}

fn guard<T>(call: impl FnOnce() -> sled::Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|error| Error::Heads(error.to_string())),
        Err(_) => Err(Error::Heads("it panicked".into())),
    }
}

/// sled's threads hold its file, and the lock on it, for a moment after it is dropped.
pub fn wait_for_lock(dir: &Path) {
    let Ok(file) = File::open(dir.join("db")) else { return };
    for _ in 0..LOCK_POLLS {
        if file.try_lock().is_ok() && file.unlock().is_ok() {
            return;
        }
        std::thread::sleep(LOCK_POLL);
    }
}

fn make_private(path: &Path) -> Result<()> {
    fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o700 } else { 0o600 })).at(path)
}
