//! Adding the same todo twice.

use prost_reflect::DescriptorPool;

use super::*;

const GOAL_WITH_EVERYTHING: &str = "checks.tests = 'make test'\nacceptance = [{ id = 'fast', text = 'It is fast' }]
    todo = [{ title = 'a', claim = 'bob' }]";

fn ship() -> TodoSpec {
    msg!(TodoSpec { title: "Ship" })
}

/// For each field of a spec, one that differs from [`ship`] in that field.
fn variants() -> Vec<(&'static str, TodoSpec)> {
    let on_signal = msg!(ResumeCondition { when: When::Signal("go".into()) });
    vec![
        ("title", TodoSpec { title: "Ship it".into(), ..ship() }),
        ("body", TodoSpec { body: "By sea.".into(), ..ship() }),
        ("body", TodoSpec { body: "By sea. ".repeat(100), ..ship() }),
        ("body", TodoSpec { body: "By air. ".repeat(100), ..ship() }),
        ("class", TodoSpec { class: TodoClass::Blocker.into(), ..ship() }),
        ("priority", TodoSpec { priority: Priority::P0.into(), ..ship() }),
        ("after", TodoSpec { after: strings(["a"]), ..ship() }),
        ("writes", TodoSpec { writes: strings(["dist"]), ..ship() }),
        ("needs", TodoSpec { needs: strings(["production:action:ship"]), ..ship() }),
        ("check", TodoSpec { check: "tests".into(), ..ship() }),
        ("capabilities", TodoSpec { capabilities: strings(["crane"]), ..ship() }),
        ("tier", TodoSpec { tier: Some(2), ..ship() }),
        ("exclude", TodoSpec { exclude: strings(["bob"]), ..ship() }),
        ("claim", TodoSpec { claim: "bob".into(), ..ship() }),
        ("unblocks", TodoSpec { unblocks: "a".into(), ..ship() }),
        ("resume_when", TodoSpec { resume_when: Some(on_signal), ..ship() }),
        ("gate", TodoSpec { gate: Some(msg!(Gate { agent: "bob" })), ..ship() }),
        ("gate", TodoSpec { gate: Some(msg!(Gate { agent: "carol" })), ..ship() }),
        ("monitor", TodoSpec { monitor: Some(msg!(Monitor { cadence: mins(1), max_unchanged: 1_u32 })), ..ship() }),
        ("monitor", TodoSpec { monitor: Some(msg!(Monitor { cadence: mins(2), max_unchanged: 1_u32 })), ..ship() }),
        ("covers", TodoSpec { covers: strings(["fast"]), ..ship() }),
        ("uses", TodoSpec { uses: strings(["a"]), ..ship() }),
    ]
}

#[test]
fn every_field_of_a_spec_has_a_variant() {
    let spec = DescriptorPool::decode(DESCRIPTORS).unwrap().get_message_by_name("rota.v1.TodoSpec").unwrap();
    for field in spec.fields().filter(|field| field.name() != "id") {
        assert!(variants().iter().any(|(name, _)| *name == field.name()), "compare {} in twin.rs", field.name());
    }
}

#[test]
fn a_spec_is_a_twin_only_if_every_field_is_the_same() {
    let mut team = Team::start(GOAL_WITH_EVERYTHING);
    team.ok(add(ship()));
    let mut ids = Vec::new();
    for (field, variant) in variants() {
        let added = team.ok(add(variant));
        assert_eq!(added.twins, strings([]), "{field}");
        ids.push(added.ids);
    }
    // After a restart, the long bodies have to be read from the store.
    team.daemon.restart();
    for ((field, variant), id) in variants().into_iter().zip(ids) {
        assert_eq!(team.ok(add(variant)).twins, id, "{field}");
    }
}

#[test]
fn members_of_one_batch_are_compared_in_the_same_way() {
    let mut todos: Vec<_> = variants().into_iter().map(|(_, variant)| variant).collect();
    todos.push(ship());
    let distinct = todos.len();
    todos.extend_from_within(..);
    let added = Team::start(GOAL_WITH_EVERYTHING).ok(req!(AddTodosRequest { todos }));
    assert_eq!(added.twins, added.ids[..distinct]);
}

#[test]
fn defaults_and_the_order_of_lists_make_no_difference() {
    let team = Team::start("todo = [{ id = 'ship', title = 'Ship', writes = ['dist', 'docs'] }]");
    let same = TodoSpec { writes: strings(["docs", "dist"]), priority: Priority::P2.into(), ..ship() };
    assert_eq!(team.ok(add(same.clone())).twins, ["ship"]);
    assert_eq!(team.ok(add(TodoSpec { id: "again".into(), ..same })).ids, ["again"]);
}

#[test]
fn work_that_has_begun_is_blocked_or_is_done_has_no_twin() {
    let moves: [fn(&Api); 5] = [
        |owner| drop(owner.host("alice").begin()),
        |owner| drop(owner.ok(release(owner.host("alice").begin().fence))),
        |owner| drop(owner.host("alice").work("ship", provider_down(FaultKind::RateLimit, None))),
        |owner| drop(owner.ok(change("ship", block()))),
        |owner| drop(owner.ok(complete_unleased("ship"))),
    ];
    for move_on in moves {
        let team = Team::start("todo = [{ title = 'Ship' }]");
        assert_eq!(team.ok(add(ship())).twins, ["ship"]);
        move_on(&team);
        assert_eq!(team.ok(add(ship())).ids, ["t1"]);
    }
}
