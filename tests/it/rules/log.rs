//! The log, and its cursors.

use super::*;

fn added(response: WatchLogResponse) -> Vec<String> {
    response.entries.into_iter().flat_map(|entry| entry.events).map(|event| event.todo).collect()
}

#[test]
fn a_watcher_that_reconnects_goes_on_from_its_cursor() {
    let mut team = Team::start("");
    let mut log = team.watch(req!(WatchLogRequest { after: team.status().cursor }));
    assert_eq!(log.next().unwrap().entries, []);
    team.ok(add(spec("seen")));
    assert_eq!(added(log.next().unwrap()), ["seen"]);
    team.daemon.restart();
    team.ok(add(spec("missed")));
    team.ok(add(spec("also-missed")));

    assert_eq!(added(log.next().unwrap()), ["missed", "also-missed"]);
}

#[test]
fn a_cursor_from_another_store_or_from_the_future_is_refused() {
    let (team, other) = (Team::start(""), Team::start(""));
    let ahead = Cursor { position: team.position() + 1, ..team.status().cursor.unwrap() };
    for after in [other.status().cursor.unwrap(), ahead] {
        team.refused(Reason::CursorInvalid, req!(ReadLogRequest { after }));
        assert_eq!(team.watch(req!(WatchLogRequest { after })).next().unwrap_err().reason, Reason::CursorInvalid);
    }
}

#[test]
fn pages_of_the_log_and_of_todos_hold_everything_once() {
    let team = Team::start(&many_todos(7));
    for todo in ["n1", "n3", "n4", "n6"] {
        team.ok(complete_unleased(todo));
    }
    for size in 1..=8_u32 {
        let todos = block_on(team.client.list(req!(ListTodosRequest { page: msg!(Page { size }) }))).unwrap();
        assert_eq!(todos.iter().map(|todo| &todo.id).collect::<Vec<_>>(), ["n0", "n2", "n5", "n1", "n3", "n4", "n6"]);

        let (mut after, mut positions) = (None, Vec::new());
        for _ in 0..6 {
            let page = team.ok(req!(ReadLogRequest { after, limit: size }));
            positions.extend(page.entries.iter().map(|entry| entry.position));
            after = page.cursor;
        }
        assert_eq!(positions, [1, 2, 3, 4, 5]);
    }
}
