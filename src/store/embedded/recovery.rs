//! Start-up: finds the journal's end, and brings sled up to it. Nothing is written until the journal has been checked.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use tracing::{info, warn};

use super::Limits;
use super::appender::Appender;
use super::codec::short_checksum;
use super::error::{Error, Result};
use super::frame::Mark;
use super::heads::Heads;
use super::journal::Journal;
use super::marker::Marker;
use super::reader::{Reader, Tail};

/// What opening the store had to do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recovery {
    /// Zero after a clean close.
    pub frames_replayed: u64,
    /// Why sled was rebuilt from the whole journal, if it was.
    pub rebuilt: Option<String>,
    /// The file that now holds a bad last frame, if there was one.
    pub torn_tail: Option<PathBuf>,
}

pub struct Recovered {
    pub appender: Appender,
    pub heads: Heads,
    pub positions: HashMap<String, u64>,
    pub recovery: Recovery,
}

pub fn recover(journal: &Journal, heads_dir: &Path, limits: Limits) -> Result<Recovered> {
    let mut reader = Reader::new(journal);
    let found = Marker::read(heads_dir);
    let usable = match found {
        None => Err("its marker is missing or damaged"),
        Some(marker) if !marker.is_trusted() => Err("the machine restarted while it was open"),
        Some(marker) if !reader.holds(marker.last)? => Err("it does not match the journal"),
        Some(marker) => Ok(marker),
    };
    let from = usable.map_or(Mark::default(), |marker| marker.last);
    let tail = reader.find_tail(from)?;
    let last = tail.last;
    // A marker names only frames that were synced, so no crash can have torn one of those.
    if let Some(marker) = found
        && marker.last.number > last.number
    {
        let segment = journal.segment_at(last.end);
        return Err(Error::FramesLost {
            offset: segment.file_offset(last.end),
            file: segment.path,
            found: last.number,
            expected: marker.last.number,
            heads: heads_dir.to_owned(),
        });
    }

    let mut recovery = Recovery { torn_tail: set_aside(journal, &tail)?, ..Recovery::default() };
    let appender = Appender::open(journal, last, limits.segment_bytes)?;
    let resumed = usable
        .map_err(str::to_owned)
        .and_then(|marker| resume(journal, heads_dir, marker, last, limits).map_err(|error| error.to_string()));
    let (heads, positions) = match resumed {
        Ok(resumed) => {
            recovery.frames_replayed = last.number - from.number;
            resumed
        }
        Err(reason) => {
            recovery.frames_replayed = last.number;
            recovery.rebuilt = (last.number > 0).then_some(reason).inspect(|reason| warn!(reason, "rebuilding sled"));
            let heads = Heads::build(heads_dir.to_owned(), journal, last, limits.batch_bytes)?;
            let positions = heads.positions()?;
            (heads, positions)
        }
    };
    info!(frames = last.number, frames_replayed = recovery.frames_replayed, "opened the store");
    Ok(Recovered { appender, heads, positions, recovery })
}

fn resume(
    journal: &Journal,
    heads_dir: &Path,
    marker: Marker,
    last: Mark,
    limits: Limits,
) -> Result<(Heads, HashMap<String, u64>)> {
    let mut heads = Heads::open(journal.lock.clone(), heads_dir.to_owned(), marker)?;
    heads.replay(journal, last, limits.batch_bytes)?;
    let positions = heads.positions()?;
    Ok((heads, positions))
}

fn set_aside(journal: &Journal, tail: &Tail) -> Result<Option<PathBuf>> {
    if tail.torn.is_empty() {
        return Ok(None);
    }
    let name = format!("{:020}-{:08x}.torn", tail.last.end, short_checksum(&tail.torn));
    journal.lock.write_whole(&journal.dir, &name, &tail.torn)?;
    let path = journal.dir.join(name);
    warn!(file = %path.display(), bytes = tail.torn.len(), "set aside the journal's bad last frame");
    Ok(Some(path))
}
