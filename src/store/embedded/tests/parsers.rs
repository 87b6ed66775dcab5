//! Frames and pages, spoilt both under their checksums and past them.

use super::*;
use crate::fuzz;
use crate::store::embedded::frame::{Frame, HEADER_BYTES, Header, Mark};
use crate::store::embedded::journal::Journal;
use crate::store::embedded::layout;
use crate::store::embedded::page::{self, Page};
use crate::store::embedded::reader::Reader;

#[test]
fn fuzz_frames() {
    let good = Frame::seal(Frame::draft(&[turn("g", 1), turn("other", 300)]), 7, Mark::default());
    fuzz::bytes(&[&good.bytes], |bytes| {
        let verified = Header::parse(bytes, 7, 0).and_then(|header| header.verify(bytes.to_vec()));
        assert_eq!(verified.is_some(), bytes == good.bytes);

        let resealed =
            Frame::seal([&[0; HEADER_BYTES], bytes.get(HEADER_BYTES..).unwrap_or_default()].concat(), 7, good.mark);
        for commit in resealed.commits().into_iter().flatten() {
            assert!(commit.entry.offset + u64::from(commit.entry.length) <= resealed.mark.end);
        }
    });
}

#[test]
fn fuzz_pages() {
    let good = Page::encode(true, &[(b"\0\x01g", b"\x05"), (b"todo/1", b"\x01\x02\x03abcd"), (b"todo/2", b"")]);
    fuzz::bytes(&[&good], |bytes| {
        let Some(page) = Page::parse(bytes) else { return };
        let entries = page.entries.list();
        assert_eq!(Page::parse(&Page::encode(page.is_leaf, &entries)).unwrap().entries.list(), entries);
        assert_eq!(page::split(&entries).concat(), entries);
        for entry in entries.into_iter().filter(|(key, _)| !key.is_empty()) {
            drop((page::parse_link(entry.1), layout::parse_location(entry.1), layout::parse_position(entry)));
        }
    });
}

/// Whatever is done to a journal, it opens with a prefix of its commits or is refused.
#[test]
fn fuzz_journals() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=4);
    store.close().unwrap();
    let (journal, path) = (dir.path().join("journal"), dir.path().join("journal/00000000000000000000.log"));
    fuzz::bytes(&[&fs::read(&path).unwrap()], |bytes| {
        fs::write(&path, bytes).unwrap();
        let Ok(journal) = Journal::open(Lock::take(dir.path()).unwrap(), journal.clone()) else { return };
        let mut reader = Reader::new(&journal);
        let Ok(tail) = reader.find_tail(Mark::default()) else { return };
        let mut last = Mark::default();
        for position in 1..=tail.last.number {
            let frame = reader.next_frame(last).unwrap();
            assert_eq!(reader.value(frame.commits().unwrap()[0].entry).unwrap(), value(position));
            last = frame.mark;
        }
    });
}
