//! `.worktreeinclude`: ignored files that each worktree gets from the user's checkout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3Default;

use super::Repository;
use super::files::{self, Files};

const FILE: &str = ".worktreeinclude";

#[derive(Default)]
pub struct Included {
    /// From the top of the repository.
    pub paths: Vec<PathBuf>,
    /// Changes when one of them does.
    pub digest: u64,
}

impl Included {
    /// The files that match the list at the top of the checkout, and that git ignores.
    pub async fn find(repository: &Repository) -> Result<Self> {
        let top = &repository.top;
        if !top.join(FILE).is_file() {
            return Ok(Self::default());
        }
        let listing = repository.in_checkout(["ls-files", "-z", "--others", "--ignored", "--exclude-from", FILE]);
        let mut matching = files::split(&listing.bytes().await?);
        matching.retain(|path| top.join(path).is_file());
        let no_index = repository.git.dir.join("rota/@no-index");
        let paths =
            Files { git: &repository.git, top, index: no_index, lock: None }.ignored_among(&matching, None).await?;
        let mut digest = Xxh3Default::new();
        for path in &paths {
            digest.update(path.as_os_str().as_encoded_bytes());
            digest.update(&super::setup::stamp(&fs::metadata(top.join(path))?).to_le_bytes());
        }
        Ok(Self { paths, digest: digest.digest() })
    }

    /// A file that the commit has stays as it is.
    pub fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        for path in &self.paths {
            let target = to.join(path);
            // A link that an agent committed could lead the copy out of the worktree.
            let is_behind_link = path.ancestors().any(|part| to.join(part).components().as_path().is_symlink());
            if is_behind_link || target.exists() {
                continue;
            }
            let copied =
                fs::create_dir_all(target.parent().unwrap_or(to)).and_then(|()| fs::copy(from.join(path), &target));
            copied.with_context(|| format!("cannot copy {}, which {FILE} names", path.display()))?;
        }
        Ok(())
    }
}
