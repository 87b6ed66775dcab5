//! Torn writes, bad frames and failing disks.

use super::*;
use crate::store::embedded::journal::SEGMENT_HEADER_BYTES;

fn first_segment(dir: &Path) -> PathBuf {
    dir.join("journal/00000000000000000000.log")
}

/// Where the last frame lies in the first segment.
fn last_frame(store: &EmbeddedStore) -> std::ops::Range<usize> {
    let last = store.edition().unwrap().last_frame();
    last.start as usize + SEGMENT_HEADER_BYTES..last.end as usize + SEGMENT_HEADER_BYTES
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut content = fs::read(path).unwrap();
    change(&mut content);
    fs::write(path, content).unwrap();
}

/// Spoils the third and last frame at each of its offsets in turn.
fn spoil_last_frame(spoil: impl Fn(&mut Vec<u8>, usize, usize)) {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=3);
    let frame = last_frame(&store);
    drop(store);
    let saved = save(dir.path());

    for offset in frame.clone() {
        restore(dir.path(), &saved);
        edit(&first_segment(dir.path()), |content| spoil(content, frame.start, offset));
        let mut left = fs::read(first_segment(dir.path())).unwrap().split_off(frame.start);
        left.truncate(left.iter().rposition(|&byte| byte != 0).map_or(0, |index| index + 1));

        let store = open(dir.path());
        let set_aside = store.recovery().torn_tail.as_ref().map(|path| fs::read(path).unwrap());
        assert_eq!(set_aside, (!left.is_empty()).then_some(left), "offset {offset}");
        assert_turns(&store, 2);
        commit_turns(&store, [3]);
        assert_turns(&store, 3);
    }
}

#[test]
fn a_last_frame_cut_at_any_offset_is_set_aside() {
    spoil_last_frame(|content, _, offset| content.truncate(offset));
}

#[test]
fn a_last_frame_missing_its_end_is_set_aside() {
    spoil_last_frame(|content, _, offset| content[offset..].fill(0));
}

#[test]
fn a_last_frame_missing_its_start_is_set_aside() {
    spoil_last_frame(|content, start, offset| content[start..=offset].fill(0));
}

#[test]
fn a_last_frame_with_any_byte_changed_is_set_aside() {
    spoil_last_frame(|content, _, offset| content[offset] ^= 0x10);
}

#[test]
fn damage_to_a_last_frame_that_the_marker_names_stops_start_up_until_the_loss_is_accepted() {
    for is_closed in [true, false] {
        let dir = tempdir().unwrap();
        let store = open(dir.path());
        commit_turns(&store, 1..=3);
        let frame = last_frame(&store);
        if is_closed {
            store.close().unwrap();
        } else {
            store.edition().unwrap().state.flush().unwrap();
        }
        drop(store);
        let segment = first_segment(dir.path());
        let intact = fs::read(&segment).unwrap();

        for offset in frame.clone() {
            let mut flipped = intact.clone();
            flipped[offset] ^= 0x40;
            for damaged in [&intact[..offset], &flipped] {
                fs::write(&segment, damaged).unwrap();
                let before = save(dir.path());
                let message = refusal(dir.path()).to_string();
                assert!(message.contains(&format!("{} at offset {}", segment.display(), frame.start)), "{message}");
                assert!(save(dir.path()) == before);
            }
        }

        fs::remove_dir_all(dir.path().join("heads")).unwrap();
        let store = open(dir.path());
        assert!(store.recovery().torn_tail.is_some());
        assert_turns(&store, 2);
    }
}

#[test]
fn a_torn_frame_just_after_the_markers_is_set_aside() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=2);
    store.close().unwrap();
    let store = open(dir.path());
    commit_turns(&store, [3]);
    let frame = last_frame(&store);
    drop(store);
    edit(&first_segment(dir.path()), |content| content.truncate(frame.end - 1));

    let store = open(dir.path());
    assert!(store.recovery().torn_tail.is_some());
    assert_turns(&store, 2);
}

#[test]
fn frames_inside_a_torn_value_are_not_taken_for_good_ones() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=2);
    let entry = fs::read(first_segment(dir.path())).unwrap().into();
    store.commit(vec![Commit { entry, ..turn("g", 3) }]).unwrap();
    let frame = last_frame(&store);
    drop(store);
    edit(&first_segment(dir.path()), |content| content[frame.start] ^= 1);
    assert_turns(&open(dir.path()), 2);
}

#[test]
fn a_bad_middle_frame_stops_start_up_and_changes_nothing() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=2);
    let frame = last_frame(&store);
    commit_turns(&store, [3]);
    drop(store);

    let segment = first_segment(dir.path());
    for offset in frame.clone() {
        edit(&segment, |content| content[offset] ^= 1);
        let before = save(dir.path());
        let message = refusal(dir.path()).to_string();
        assert!(message.contains(&format!("{} at offset {}", segment.display(), frame.start)), "{message}");
        assert!(save(dir.path()) == before);
        edit(&segment, |content| content[offset] ^= 1);
    }
    assert_turns(&open(dir.path()), 3);
}

#[test]
fn a_missing_segment_stops_start_up() {
    let dir = tempdir().unwrap();
    let store = EmbeddedStore::open_with(dir.path(), Limits { segment_bytes: 1, ..UNHURRIED }).unwrap();
    commit_turns(&store, 1..=3);
    drop(store);
    let segments: Vec<_> = save(&dir.path().join("journal")).into_keys().collect();
    fs::remove_file(&segments[1]).unwrap();
    assert!(matches!(refusal(dir.path()), OpenError::Damaged { file, .. } if file == segments[0]));
}

#[test]
fn a_journal_that_lost_frames_stops_start_up_until_the_loss_is_accepted() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, [1]);
    let frame = last_frame(&store);
    commit_turns(&store, 2..=3);
    store.close().unwrap();
    edit(&first_segment(dir.path()), |content| content.truncate(frame.end));

    assert!(matches!(refusal(dir.path()), OpenError::FramesLost { found: 1, expected: 3, .. }));
    fs::remove_dir_all(dir.path().join("heads")).unwrap();
    assert_turns(&open(dir.path()), 1);
}

#[test]
fn a_damaged_old_record_is_an_error_when_read() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, [1]);
    let frame = last_frame(&store);
    commit_turns(&store, [2]);
    store.close().unwrap();
    edit(&first_segment(dir.path()), |content| content[frame.end - 1] ^= 1);

    let store = open(dir.path());
    assert!(store.closed_records("g", &[key(1)]).unwrap_err().0.contains("a record fails its checksum"));
    assert_eq!(store.closed_records("g", &[key(2)]).unwrap(), [Some(value(2))]);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, [1]);
    drop(store);
    edit(&first_segment(dir.path()), |content| content[12] = 3);
    let before = save(dir.path());
    assert!(matches!(refusal(dir.path()), OpenError::NewerFormat { version: 3, .. }));
    assert!(save(dir.path()) == before);
}

#[test]
fn a_failed_write_stops_the_store_until_the_disk_works_again() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=2);

    store.edition().unwrap().appender.lock().set_failing(true);
    assert!(store.commit(vec![turn("g", 3)]).is_err());
    assert!(store.open_records("g").is_err());
    assert!(store.commit(vec![turn("g", 3)]).is_err());

    store.edition().unwrap().appender.lock().set_failing(false);
    assert_turns(&store, 2);
    commit_turns(&store, [3]);
    drop(store);
    assert_turns(&open(dir.path()), 3);
}
