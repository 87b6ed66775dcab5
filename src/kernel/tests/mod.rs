//! Rules on the kernel alone, and here the text and bytes that it parses.

mod fixture;
mod ignored_inputs;
mod provider_faults;
mod tiers;

use crate::fuzz;
use crate::kernel::gate::{self, Scope};
use crate::kernel::input::{Path, Problems};
use crate::kernel::{Key, session, write_scope};

#[test]
fn fuzz_gate_scopes() {
    fuzz::text(&["production:action:publish", "İ:LANE:*", "a:goal:pr/1:x"], |text| {
        let mut problems = Problems::default();
        gate::validate_need(&mut problems, Path::Root("needs"), text);
        if problems.finish().is_ok() {
            // A need that no gate could cover would hold its todo for ever.
            let stored = gate::canonical_needs(&[text.to_owned()]).remove(0);
            let need = Scope::parse(&stored).unwrap();
            assert!(need.covers(&need) && Scope::parse(&format!("{}:goal:*", need.kind)).unwrap().covers(&need));
        }
    });
}

/// Two scopes and a path, with `|` between.
#[test]
fn fuzz_write_scopes() {
    let seeds = [
        "src/*.rs|SRC/{a,b}*|src/a.rs",
        "**/x|./docs/[xy]|docs/x",
        "{a/b,c}/**|a/?|a/b/İ",
        "a/[!x]b|a/*/b|a/cb/b",
        "{a,b}{c,d}/[ef]|ad/*|ad/e",
        "a[+x]b|a/b|a/b",
    ];
    fuzz::text(&seeds, |text| {
        let [a, b, path] = *text.split('|').collect::<Vec<_>>() else { return };
        if [a, b, path].iter().any(|scope| scope.len() > 1_024 || write_scope::problem(scope).is_some()) {
            return;
        }
        let covers = |scope: &str| write_scope::outside(&[scope.to_owned()], &[path.to_owned()]).is_empty();
        let (overlap, starts) = (write_scope::overlap(a, b), [a, b].map(write_scope::fixed_start));
        assert_eq!(overlap, write_scope::overlap(b, a));
        assert!(overlap || !(covers(a) && covers(b)), "two writers could change the same file");
        let is_indexed = starts[0].starts_with(&*starts[1]) || starts[1].starts_with(&*starts[0]);
        assert!(is_indexed || !(covers(a) && covers(b)), "the index would miss it");
        let is_narrower = write_scope::within(&[a.to_owned()], &[b.to_owned()]);
        assert!(!is_narrower || !covers(a) || covers(b), "an agent could widen its scope");
    });
}

#[test]
fn fuzz_session_links() {
    fuzz::text(&["codex://threads/0a-1/?x#y", " HOST-SESSION:Claude:a.b_1"], |link| {
        if let Ok(scope) = session::parse(link) {
            assert!(session::is_link(link) && session::parse(&scope).unwrap() == scope);
        }
    });
}

#[test]
fn fuzz_stored_keys() {
    fuzz::bytes(&[b"\x01ta", b"\x80\x01rowner 1"], |bytes| {
        if let Some(key) = Key::decode(bytes) {
            let mut encoded = Vec::new();
            key.encode(&mut encoded);
            assert_eq!(Key::decode(&encoded), Some(key));
        }
    });
}
