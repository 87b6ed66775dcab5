//! Says how much of the journal sled holds, where its tree starts, and whether its files can be trusted.
//!
//! It is a file of its own, so that start-up can check the journal before it opens sled, which writes.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use super::codec::{put_sealed, take_sealed};
use super::error::{At, Result};
use super::frame::Mark;
use super::lock::Lock;
use super::pages::Link;
use super::tree::Tree;

/// Seeds the checksum, so that heads in any other layout are rebuilt and never misread.
const LAYOUT_VERSION: u64 = 1;

const SYNCED: u64 = 0;
const UNKNOWN_BOOT: u64 = 1;
const NO_ROOT: u64 = u64::MAX;

static THIS_BOOT: LazyLock<Option<u64>> = LazyLock::new(|| boot_id().map(|id| xxh3_64(&id)));

#[cfg(target_os = "linux")]
fn boot_id() -> Option<Vec<u8>> {
    fs::read("/proc/sys/kernel/random/boot_id").ok()
}

#[cfg(target_os = "macos")]
fn boot_id() -> Option<Vec<u8>> {
    use sysctl::Sysctl;
    sysctl::Ctl::new("kern.bootsessionuuid").and_then(|id| id.value_string()).ok().map(String::into_bytes)
}

#[derive(Clone, Copy)]
pub struct Marker {
    pub last: Mark,
    pub tree: Tree,
    /// The boot whose page cache may hold writes that the disk lacks, or [`SYNCED`].
    pub boot: u64,
}

impl Marker {
    pub fn in_use(last: Mark, tree: Tree) -> Self {
        Self { last, tree, boot: THIS_BOOT.unwrap_or(UNKNOWN_BOOT) }
    }

    pub fn synced(self) -> Self {
        Self { boot: SYNCED, ..self }
    }

    pub fn is_trusted(&self) -> bool {
        self.boot == SYNCED || Some(self.boot) == *THIS_BOOT
    }

    pub fn path(dir: &Path) -> PathBuf {
        dir.join("marker")
    }

    /// `None` if it is missing or damaged.
    pub fn read(dir: &Path) -> Option<Self> {
        let (words, _) = take_sealed(&fs::read(Self::path(dir)).ok()?, LAYOUT_VERSION)?;
        let [boot, number, start, end, checksum, next_page_id, root_id, root_checksum] = words;
        let root = (root_id != NO_ROOT).then_some(Link { id: root_id, checksum: root_checksum as u32 });
        Some(Self { last: Mark { number, start, end, checksum }, tree: Tree { root, next_page_id }, boot })
    }

    /// One small write in place, which a killed process cannot tear. It does not sync.
    pub fn write(&self, lock: &Lock, dir: &Path) -> Result<()> {
        let Self { last: Mark { number, start, end, checksum }, tree, boot } = *self;
        let root = tree.root.unwrap_or(Link { id: NO_ROOT, checksum: 0 });
        let words = [boot, number, start, end, checksum, tree.next_page_id, root.id, root.checksum.into()];
        let mut bytes = [0; 72];
        put_sealed(&mut bytes, &words, LAYOUT_VERSION);
        let path = Self::path(dir);
        lock.open(&path)?.write_all_at(&bytes, 0).at(&path)
    }
}
