//! Files with the attribute `merge=union`, such as a changelog, keep the lines of both sides instead of conflicting.
//!
//! `git merge-tree` reads attributes from a checkout, and Rota merges without one. `--attr-source` is newer than the
//! oldest git that Rota works with, and would also bring in attributes that hide a conflict's markers.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::Branch;
use super::change::Merged;
use super::files::{self, Files};

impl Branch {
    /// Resolves the conflicts of a merge in those files. The attributes are those of `ours`, which has landed.
    pub(super) async fn resolve_unions(&self, merged: Merged, ours: &str, theirs: &str) -> Result<Merged> {
        let Some(conflicts) = &merged.conflicts else { return Ok(merged) };
        let scratch = tempfile::tempdir()?;
        let files = Files { git: &self.git, top: scratch.path(), index: scratch.path().join("index"), lock: None };
        let mut unions = marked_as_union(&files, ours, conflicts).await?;
        if unions.is_empty() {
            return Ok(merged);
        }

        // Every file is merged as a union here, and only the marked ones are taken from the result.
        fs::remove_file(&files.index)?;
        fs::write(scratch.path().join(".gitattributes"), "* merge=union\n")?;
        let united = Merged::by(files.call(Merged::arguments(ours, theirs))).await?;
        // A union does not help a file that one side has deleted.
        unions.retain(|path| !united.conflicts.iter().flatten().any(|conflict| conflict == path));

        let paths: Vec<_> = unions.iter().map(PathBuf::from).collect();
        let tree = self.with_paths_from(&merged.tree, &paths, &united.tree).await?;
        let left: Vec<_> = conflicts.iter().filter(|path| !unions.contains(path)).cloned().collect();
        // A conflict between directories names no file, so only the second merge can tell that there is none.
        let is_clean = left.is_empty() && united.conflicts.is_none();
        Ok(Merged { tree, conflicts: (!is_clean).then_some(left) })
    }
}

async fn marked_as_union(files: &Files<'_>, commit: &str, paths: &[String]) -> Result<Vec<String>> {
    files.run(files.call(["read-tree", commit])).await?;
    let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
    let question = files.call(["check-attr", "--cached", "-z", "--stdin", "merge"]).input(files::joined(&paths));
    let fields = question.list().await?;
    let (answers, _) = fields.as_chunks::<3>();
    Ok(answers.iter().filter(|[_, _, driver]| driver == "union").map(|[path, ..]| path.clone()).collect())
}
