//! Each turn's output, in a file of bounded size, in a directory of bounded size.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::Path;

/// A log that grows past this keeps only its start and its end.
const MAX_LOG_BYTES: u64 = 1 << 20;
const KEPT_AT_EACH_END_BYTES: u64 = MAX_LOG_BYTES / 4;

const MAX_LOGS: usize = 1000;
const MAX_DIRECTORY_BYTES: u64 = 100 << 20;

/// The default keeps nothing. A write that fails ends the log and not the turn.
#[derive(Default)]
pub(super) struct Log {
    file: Option<File>,
    file_bytes: u64,
    written_bytes: u64,
    pub error: Option<io::Error>,
}

impl Log {
    /// A resumed turn adds to its log. Any other replaces what a deleted goal of the same name left.
    pub fn open(path: &Path, resumed: bool) -> Self {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
            let file = File::options().read(true).append(true).create(true).open(path)?;
            let bytes = if resumed { file.metadata()?.len() } else { file.set_len(0).map(|()| 0)? };
            Ok(Self { file: Some(file), file_bytes: bytes, written_bytes: bytes, error: None })
        };
        open().unwrap_or_else(Self::failed)
    }

    /// A line of the runner's own.
    pub fn note(&mut self, text: impl Display) {
        self.write(format!("[rota] {text}\n").as_bytes());
    }

    pub fn write(&mut self, bytes: &[u8]) {
        if let Err(error) = self.append(bytes) {
            *self = Self::failed(error);
        }
    }

    fn failed(error: io::Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        if self.file_bytes + bytes.len() as u64 > MAX_LOG_BYTES {
            let mut end = vec![0; KEPT_AT_EACH_END_BYTES as usize];
            file.read_exact_at(&mut end, self.file_bytes.saturating_sub(KEPT_AT_EACH_END_BYTES))?;
            let gap = format!("\n[rota] {} bytes are left out here\n", self.written_bytes - 2 * KEPT_AT_EACH_END_BYTES);
            file.set_len(KEPT_AT_EACH_END_BYTES)?;
            file.write_all(&[gap.as_bytes(), &end].concat())?;
            self.file_bytes = 2 * KEPT_AT_EACH_END_BYTES + gap.len() as u64;
        }
        self.file_bytes += bytes.len() as u64;
        self.written_bytes += bytes.len() as u64;
        file.write_all(bytes)
    }
}

/// Removes the oldest logs beyond the directory's limits.
pub(super) fn prune(dir: &Path) {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut logs: Vec<_> = entries
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "log"))
        .filter_map(|entry| entry.metadata().and_then(|file| Ok((file.modified()?, file.len(), entry.path()))).ok())
        .collect();
    logs.sort();
    let mut newer_bytes = 0;
    for (newer, (_, bytes, path)) in logs.iter().rev().enumerate() {
        newer_bytes += bytes;
        if newer >= MAX_LOGS || newer_bytes > MAX_DIRECTORY_BYTES {
            // Another runner of this agent may have been first.
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn a_long_log_keeps_its_start_and_end_and_counts_the_rest() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("logs/turn-1.log");
        let mut log = Log::open(&path, false);
        (0..3000).for_each(|line| log.write(format!("{line:<999}\n").as_bytes()));
        let text = fs::read_to_string(path).unwrap();
        assert!(text.len() as u64 <= MAX_LOG_BYTES && text.starts_with("0 ") && text.trim_end().ends_with("2999"));
        let (start, rest) = text.split_once("\n[rota] ").unwrap();
        let (left_out, end) = rest.split_once(" bytes are left out here\n").unwrap();
        assert_eq!(start.len() + left_out.parse::<usize>().unwrap() + end.len(), 3_000_000);
    }

    #[test]
    fn pruning_keeps_the_newest_by_count_and_by_size() {
        for (files, bytes, kept) in [(MAX_LOGS + 5, 0, MAX_LOGS), (105, MAX_LOG_BYTES, 100)] {
            let dir = tempfile::tempdir().unwrap();
            for number in 0..files {
                let file = File::create(dir.path().join(format!("{number}.log"))).unwrap();
                file.set_len(bytes).unwrap();
                file.set_modified(UNIX_EPOCH + Duration::from_secs(number as u64)).unwrap();
            }
            prune(dir.path());
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), kept);
            assert!(!dir.path().join("4.log").exists() && dir.path().join("5.log").exists());
        }
    }
}
