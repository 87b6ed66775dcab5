//! Segments that have been compressed.

use super::*;

const SHORT: Limits = Limits { segment_bytes: 70_000, ..UNHURRIED };
const TURNS: u64 = 4_000;

/// Several segments of three blocks, all but the last of them packed. Returns the first as it was before.
fn packed(dir: &Path) -> Vec<u8> {
    let store = EmbeddedStore::open_with(dir, SHORT).unwrap();
    let turns: Vec<_> = (1..=TURNS).map(|position| turn("g", position)).collect();
    turns.chunks(100).for_each(|group| assert!(store.commit(group.to_vec()).unwrap().is_empty()));
    let plain = fs::read(dir.join("journal/00000000000000000000.log")).unwrap();
    packer::pack_old(&store.edition().unwrap().state.journal, 1, || true).unwrap();
    assert_turns(&store, TURNS);
    store.close().unwrap();
    plain
}

#[test]
fn a_packed_journal_is_smaller_and_rebuilds_sled_also_after_a_crash_while_packing() {
    let dir = tempdir().unwrap();
    let plain = packed(dir.path());
    let first = dir.path().join("journal/00000000000000000000");
    assert!(fs::metadata(first.with_extension("lz4")).unwrap().len() < plain.len() as u64 / 2);
    for is_left_behind in [false, true] {
        if is_left_behind {
            fs::write(first.with_extension("log"), &plain).unwrap();
            fs::write(dir.path().join("journal/packing"), "half").unwrap();
        }
        fs::remove_dir_all(dir.path().join("heads")).unwrap();
        assert_turns(&open(dir.path()), TURNS);
    }
}

#[test]
fn damage_to_a_packed_segment_is_named_and_never_misread() {
    let dir = tempdir().unwrap();
    packed(dir.path());
    fs::remove_dir_all(dir.path().join("heads")).unwrap();
    let first = dir.path().join("journal/00000000000000000000.lz4");
    let whole = fs::read(&first).unwrap();
    for at in (0..72).chain((72..whole.len()).step_by(997)) {
        let mut changed = whole.clone();
        changed[at] ^= 0x81;
        for content in [&changed, &whole[..at]] {
            fs::write(&first, content).unwrap();
            match EmbeddedStore::open_with(dir.path(), SHORT) {
                // Another way to say the same bytes.
                Ok(store) => assert_turns(&store, TURNS),
                Err(error) => assert!(error.to_string().contains("00000000000000000000.lz4"), "at {at}: {error}"),
            }
            Lock::take(dir.path()).unwrap().remove_dir(&dir.path().join("heads")).unwrap();
        }
    }
}

#[test]
fn a_journal_that_has_lost_its_last_plain_segment_is_refused() {
    let dir = tempdir().unwrap();
    packed(dir.path());
    let paths = fs::read_dir(dir.path().join("journal")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "log").for_each(|path| fs::remove_file(path).unwrap());
    assert!(refusal(dir.path()).to_string().contains("the segment after it is missing"));
}

#[test]
fn the_released_form_of_a_packed_segment_reads_as_its_plain_twin() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let plain = fs::read(fixtures.join("journal-2.log")).unwrap();
    let (mut read, file) = (vec![0; plain.len()], fs::File::open(fixtures.join("packed-2.lz4")).unwrap());
    packed::Packed::new(file).read_exact_at(&mut read, 0).unwrap();
    assert!(read == plain);
}
