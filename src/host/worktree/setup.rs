//! What `setup` made in a worktree and what it made that from, so that all else can be removed, and so that it is run
//! again as soon as its result could differ.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{Glob, GlobSet};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::files::{self, Entry};
use super::snapshot::with_parents;

/// Files that an installer looks for. A new one matters too, though no earlier run could have read it.
const MANIFESTS: &str = "*.lock *.lockb *-lock.json *-lock.yaml *.lockfile npm-shrinkwrap.json package.json \
    pnpm-workspace.yaml .npmrc .yarnrc* .nvmrc pyproject.toml setup.py setup.cfg requirements*.txt constraints*.txt \
    Pipfile uv.toml .python-version Cargo.toml rust-toolchain* go.mod go.sum go.work pom.xml *.gradle *.gradle.kts \
    gradle.properties *.versions.toml Gemfile *.gemspec composer.json mix.exs .tool-versions .gitmodules";

static IS_MANIFEST: LazyLock<GlobSet> = LazyLock::new(|| {
    let globs = MANIFESTS.split_whitespace().map(|name| Glob::new(name).expect("each is a valid glob"));
    GlobSet::new(globs).expect("each is a valid glob")
});

/// Paths are kept as hashes, since an install has many thousands, in any encoding.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// A digest of the command, the caches and the included files.
    pub recipe: u64,
    /// The commit that it ran on.
    pub commit: String,
    /// `None` if the file system does not tell which tracked files were read.
    pub inputs: Option<Inputs>,
    pub made: Made,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inputs {
    paths: HashSet<u64>,
    extensions: HashSet<u64>,
    /// Each directory with the extension of a file in it that was not read.
    unread_kinds: HashSet<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Made {
    /// From each file and directory to its stamp.
    stamps: HashMap<u64, u64>,
    /// The topmost of them, as bytes.
    roots: Vec<Vec<u8>>,
}

/// One worktree's tracked files, and the paths in it that are left alone.
pub struct Layout {
    pub top: PathBuf,
    pub entries: Vec<Entry>,
    pub caches: Vec<PathBuf>,
}

fn hash(path: &Path) -> u64 {
    xxh3_64(path.as_os_str().as_encoded_bytes())
}

fn extension_hash(path: &Path) -> Option<u64> {
    path.extension().map(|extension| hash(extension.as_ref()))
}

fn kind_hash(path: &Path) -> u64 {
    hash(&path.with_file_name(path.extension().unwrap_or(path.as_os_str())))
}

/// Changes when a file is written or replaced. The ctime is left out, since package managers link files from a store.
pub fn stamp(file: &Metadata) -> u64 {
    if file.is_dir() {
        return 0;
    }
    let facts = [file.len(), file.ino(), file.mode().into(), file.mtime() as u64, file.mtime_nsec() as u64];
    xxh3_64(facts.map(u64::to_le_bytes).as_flattened())
}

impl Record {
    /// Whether setup could give another result now that this path has changed.
    pub fn depends_on(&self, path: &Path, is_new: bool) -> bool {
        let Some(inputs) = &self.inputs else { return true };
        // A build that compiled all the others of this kind in its directory would compile a new one too.
        let reads_kind = extension_hash(path).is_some_and(|extension| inputs.extensions.contains(&extension));
        let is_new_source = is_new && reads_kind && !inputs.unread_kinds.contains(&kind_hash(path));
        is_new_source
            || inputs.paths.contains(&hash(path))
            || path.file_name().is_some_and(|name| IS_MANIFEST.is_match(name))
            || path
                .ancestors()
                .any(|above| self.made.roots.iter().any(|root| root == above.as_os_str().as_encoded_bytes()))
    }
}

impl Made {
    pub fn roots(&self) -> impl Iterator<Item = PathBuf> {
        self.roots.iter().map(|root| files::path_from(root))
    }
}

impl Layout {
    /// Gives every tracked file an access time that any read will raise. Returns whether this file system does raise it.
    pub fn forget_reads(&self) -> io::Result<bool> {
        let long_ago = Timestamps {
            last_access: Timespec { tv_sec: 0, tv_nsec: 0 },
            last_modification: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        };
        let forget = |path: &Path| rustix::fs::utimensat(CWD, path, &long_ago, AtFlags::SYMLINK_NOFOLLOW);
        for entry in &self.entries {
            forget(&self.top.join(&entry.path))?;
        }
        let probe = self.top.join(".git");
        forget(&probe)?;
        fs::read(&probe)?;
        Ok(fs::metadata(&probe)?.atime() != 0)
    }

    /// The tracked files that were read since [`Self::forget_reads`], and every submodule.
    pub fn reads(&self) -> Inputs {
        let mut inputs = Inputs::default();
        for entry in &self.entries {
            let is_unread = fs::symlink_metadata(self.top.join(&entry.path)).is_ok_and(|file| file.atime() == 0);
            if !is_unread || entry.submodule.is_some() {
                inputs.paths.insert(hash(&entry.path));
                inputs.extensions.extend(extension_hash(&entry.path));
            } else {
                inputs.unread_kinds.insert(kind_hash(&entry.path));
            }
        }
        inputs
    }

    /// All that is neither tracked nor a cache. The `included` files are roots, and their directories are not.
    pub fn untracked(&self, included: &[PathBuf]) -> io::Result<Made> {
        let mut containers = with_parents(&self.entries);
        containers.insert(PathBuf::new());
        containers.extend(included.iter().flat_map(|path| path.ancestors().skip(1)).map(Path::to_owned));
        let mut made = Made::default();
        let mut roots = BTreeSet::new();
        self.visit_untracked(|path, file| {
            made.stamps.insert(hash(path), stamp(file));
            // A directory that setup left empty is there to be filled, so files in it may land.
            if !file.is_dir() {
                roots.extend(
                    path.ancestors().take_while(|above| !containers.contains(*above)).last().map(Path::to_owned),
                );
            }
            Ok(true)
        })?;
        made.roots = roots.iter().map(|root| root.as_os_str().as_encoded_bytes().to_owned()).collect();
        Ok(made)
    }

    /// Removes all that is not tracked, a cache or in `made`. Returns whether `made` is all there as it was.
    pub fn remove_all_but(&self, made: &Made) -> io::Result<bool> {
        let mut intact = 0;
        self.visit_untracked(|path, file| match made.stamps.get(&hash(path)) {
            Some(was) if *was == stamp(file) => {
                intact += 1;
                Ok(true)
            }
            _ => files::remove(&self.top.join(path)).map(|()| false),
        })?;
        Ok(intact == made.stamps.len())
    }

    /// `visit` says whether to go into a directory.
    fn visit_untracked(&self, mut visit: impl FnMut(&Path, &Metadata) -> io::Result<bool>) -> io::Result<()> {
        let tracked = with_parents(&self.entries);
        let mut walk = WalkDir::new(&self.top).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry?;
            let path = entry.path().strip_prefix(&self.top).unwrap_or(entry.path());
            let is_dir = entry.file_type().is_dir();
            let is_left_alone = path == Path::new(".git") || self.caches.iter().any(|cache| cache == path);
            let holds_cache = is_dir && self.caches.iter().any(|cache| cache.starts_with(path));
            let is_wanted = tracked.contains(path) || holds_cache;
            let enters = !is_left_alone && (is_wanted || visit(path, &fs::symlink_metadata(entry.path())?)?);
            if is_dir && !enters {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }
}
