//! Chains in which the end of one todo ends the next, far longer than a stack could follow.

use super::*;

const LINKS: usize = 10_000;

/// Makes a condition on the todo with the given id.
type Awaiting = fn(String) -> When;

fn monitor_until(id: &str, when: When) -> TodoSpec {
    let until = msg!(ResumeCondition { when });
    TodoSpec { monitor: Some(msg!(Monitor { cadence: mins(60), until })), ..spec(id) }
}

fn link(number: usize) -> String {
    format!("link-{number}")
}

/// Each monitor but the first watches until `ends_with` holds of the one before.
fn chain(first: When, ends_with: Awaiting) -> AddTodosRequest {
    let mut todos = vec![monitor_until(&link(0), first)];
    todos.extend((1..=LINKS).map(|number| monitor_until(&link(number), ends_with(link(number - 1)))));
    req!(AddTodosRequest { todos })
}

fn raise_go() -> RaiseSignalRequest {
    req!(RaiseSignalRequest { signal: "go" })
}

fn last_outcome(api: &Api) -> Outcome {
    api.todo(&link(LINKS)).closing.unwrap().outcome()
}

#[test]
fn a_chain_of_monitors_ends_in_one_commit() {
    let ways: [(Awaiting, Outcome); 2] = [(When::Todo, Outcome::Completed), (When::Monitor, Outcome::Expired)];
    for (ends_with, outcome) in ways {
        let team = Team::start("");
        team.ok(chain(When::Signal("go".into()), ends_with));
        let after_the_chain = msg!(ResumeCondition { when: When::Todo(link(LINKS)) });
        team.ok(add(TodoSpec { resume_when: Some(after_the_chain), ..spec("last") }));

        let before = team.position();
        team.ok(raise_go());
        assert_eq!(team.position(), before + 1);
        assert_eq!(last_outcome(&team), outcome);
        assert_ne!(team.standing("last"), Standing::Deferred);
    }
}

#[test]
fn a_chain_whose_first_condition_holds_ends_as_it_is_added() {
    let team = Team::start("");
    team.ok(raise_go());
    let mut request = chain(When::Signal("go".into()), When::Todo);
    request.todos[LINKS].resume_when = Some(msg!(ResumeCondition { when: When::Delay(mins(5)) }));
    team.ok(request);
    assert_eq!(team.standing(&link(LINKS)), Standing::Done);
}

#[test]
fn a_store_opens_with_a_chain_that_came_due_while_it_was_closed() {
    let mut team = Team::stepped("");
    team.ok(chain(When::Delay(mins(5)), When::Todo));
    team.stop();
    team.jump(mins(6));
    team.restart();
    assert_eq!(last_outcome(&team), Outcome::Completed);
}

#[test]
fn a_chain_of_handoffs_between_monitors_ends() {
    let team = Team::start("");
    let handoff = |number: usize| {
        let unblocks = if number < LINKS { link(number + 1) } else { String::new() };
        let until = if number == 0 { When::Signal("go".into()) } else { When::Todo(link(number - 1)) };
        TodoSpec { unblocks, ..monitor_until(&link(number), until) }
    };
    team.ok(req!(AddTodosRequest { todos: (0..=LINKS).map(handoff).collect::<Vec<_>>() }));
    team.ok(raise_go());
    assert_eq!(last_outcome(&team), Outcome::Completed);
}
