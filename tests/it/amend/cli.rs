//! The same journeys from the command line, and the example.

use std::fs;
use std::path::Path;

use super::*;
use crate::harness::{Daemon, Sandbox};

const WHY: &str = "--changed 'The plan was wrong' --evidence file:run.log";

#[track_caller]
fn says(daemon: &Daemon, line: &str, expected: &[&str]) -> String {
    let output = daemon.rota(line).ok();
    let flat = output.split_whitespace().collect::<Vec<_>>().join(" ");
    expected.iter().for_each(|part| assert!(flat.contains(part), "`{line}` did not say {part:?}:\n{output}"));
    output
}

#[test]
fn a_request_is_sent_read_and_answered() {
    let team = Team::start(TODOS);
    let (daemon, bob) = (&team.daemon, team.agent("bob").token.unwrap());
    daemon.write("brief.txt", "\u{feff}Проверь лексер\r\n\x1b[2JIt changed.\r\n");
    says(daemon, "request send bob --file brief.txt --todo a --agent alice", &["Sent req-1 to bob."]);
    assert_eq!(team.request("req-1").brief, "Проверь лексер\n\x1b[2JIt changed.\n");
    says(daemon, "request inbox --sent --agent alice", &["req-1 alice bob sent Проверь лексер"]);
    assert!(!says(daemon, "request show req-1", &["state sent", "It changed."]).contains('\x1b'));
    daemon.rota_as(&bob, "request show req-1").ok();
    says(daemon, "request inbox", &["bob read"]);
    says(daemon, "turn begin --agent bob", &["mail req-1 from alice, revision 1, about a Проверь лексер"]);

    says(daemon, "request revise req-1 'And the parser' --agent alice", &["Revised req-1 to revision 2."]);
    says(daemon, "request answer req-1 adopt", &["revision 2, which is unanswered"]);
    says(daemon, "request answer req-1 no-change --revision 2 --result 'Both are fine'", &["Answered req-1."]);
    says(daemon, "turn begin --agent alice", &["bob answered req-1", "no change, to revision 2 Both are fine"]);
    daemon.rota("request send bob").exits(2);
}

#[test]
fn requested_pending_and_settled_cancellations_read_differently() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let (daemon, alice) = (&team.daemon, team.agent("alice").token.unwrap());
    let reserve = |number: u32| {
        daemon.rota("request send bob More --agent alice").ok();
        daemon.rota(&format!("amend propose --add-todo More --request req-{number} {WHY} --agent bob")).ok();
        says(daemon, &format!("amend reserve amend-{number}"), &["Reserved"]);
    };
    let pending = |number| format!("amend-{number} is pending: it was reserved, and may still commit.\n");
    reserve(1);
    let settled = "amend-1 ended without an effect.\nCancellation of req-1 is settled, without an effect.\n";
    let expected = format!("Cancellation of req-1 is requested.\n{}{settled}", pending(1));
    assert_eq!(daemon.rota_as(&alice, "request cancel req-1").ok(), expected);
    reserve(2);
    says(daemon, "request revise req-2 Less", &["amend-2 is pending", "amend-2 ended without an effect."]);

    reserve(3);
    let expected = format!("Cancellation of req-3 is requested.\n{}", pending(3));
    assert_eq!(daemon.rota_as(&alice, "request cancel req-3 --no-abort").ok(), expected);
    says(daemon, "request show req-3", &["cancellation requested", "amend-3 is pending"]);
    daemon.rota("amend commit amend-3").ok();
    let expected = "Cancellation of req-3 is settled, with an effect.\namend-3 has committed, and stands.\n";
    assert_eq!(daemon.rota_as(&alice, "request cancel req-3").ok(), expected);
}

#[test]
fn an_intent_is_frozen_amended_and_adopted() {
    let work = "checks.t = 'true'\nacceptance = [{ id = 'fast', text = 'Fast.', check = 't', amendable = true }]";
    let team = Team::start(&frozen(OPEN_POLICY, &format!("{work}\n{TODOS}")).replace("frozen = true, ", ""));
    let daemon = &team.daemon;
    let reword = format!("amend propose --acceptance 'fast=Under 1 s.' --affects a {WHY} --agent alice");
    daemon.rota(&reword).refused("NOT_FROZEN");
    says(daemon, "goal freeze", &["frozen no", "allowed lane route, work graph, acceptance", "frozen, at revision 2."]);
    daemon.rota("lease acquire a --agent carol").ok();
    let printed = says(daemon, &reword, &["basis 2:sha256:", "amend-1 waits for a verifier."]);
    let basis = printed.split_whitespace().nth(1).unwrap();

    says(
        daemon,
        "turn begin --agent bob",
        &["set the condition fast: Under 1 s. (check t)", "digest sha256:", "non-goals A GUI"],
    );
    daemon.rota("amend verify amend-1 --approve Fine --digest sha256:00 --agent bob").refused("IDENTITY_MISMATCH");
    says(daemon, "amend verify amend-1 --approve Fine --agent bob", &["changes nothing until it is committed"]);
    says(daemon, "amend commit amend-1", &["review bob approved: Fine", "amend-1 has committed at revision 3."]);

    says(daemon, "amend show --agent carol", &["revision 2, and must adopt", "leases a (epoch 1)"]);
    daemon.rota(&format!("amend adopt --basis {basis} --agent carol")).refused("NEEDS_REBASE");
    let refusal = daemon.rota("todo claim b --agent carol").refused("NEEDS_REBASE");
    let suggested = refusal.split('`').nth(1).unwrap().strip_prefix("rota ").unwrap();
    says(daemon, suggested, &["fast: Under 1 s.", "Adopted revision 3."]);
    says(daemon, "amend show amend-1", &["a (carol, epoch 1): finish", "adopted by carol not yet by alice, bob"]);
    says(daemon, "amend list", &["amend-1 committed acceptance alice 1 of 3 The plan was wrong"]);
}

#[test]
fn an_amendment_comes_from_a_file_and_a_pinned_retry_is_the_same_request() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let daemon = &team.daemon;
    daemon.write("change.json", "\u{feff}{\"todos\": [{\"id\": \"c\", \"title\": \"C\", \"priority\": \"P0\"}]}\r\n");
    let propose = format!("amend propose --file change.json --dependency a=c {WHY} --commit --agent alice --op once");
    let printed = says(daemon, &propose, &["amend-1 has committed at revision 2, and added c."]);
    daemon.rota(&propose).refused("repeat the first with the --basis");
    let pinned = format!("{propose} --basis {}", printed.split_whitespace().nth(1).unwrap());
    assert_eq!(daemon.json(&pinned)["proposal"]["id"], "amend-1");
    assert_eq!((team.revision(), team.todo("a").after), (2, one("c")));

    daemon.rota(&format!("amend propose --add-permission deploy {WHY} --agent alice")).refused("REJECTED: amend-2");
    daemon.rota(&format!("amend propose --add-non-goal Tests {WHY} --agent alice")).ok();
    says(daemon, "amend abort amend-3", &["amend-3 is aborted"]);
    daemon.write("change.json", r#"{"todo": []}"#);
    daemon.rota("amend propose --file change.json").refused("unknown field `todo`");
}

/// Stops whatever `up` leaves in the background.
struct Home(Sandbox);

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.0.command("down").output();
    }
}

#[test]
fn the_example_amends_itself_with_nobody_watching() {
    let home = &Home(Sandbox::new()).0;
    for file in ["plan.toml", "agent.sh"] {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/amend");
        fs::copy(example.join(file), home.work().join(file)).unwrap();
    }
    home.rota("up --listen 127.0.0.1:0 plan.toml --until-idle").ok();
    let status = &home.json("amend show amend-1")["amendment"];
    let (proposal, leases) = (&status["proposal"], status["proposal"]["receipt"]["leases"].as_array().unwrap());
    assert_eq!([&proposal["proposer"], &proposal["review"]["verifier"]], ["alice", "bob"]);
    assert!(leases.iter().any(|lease| lease["agent"] == "carol" && lease["impact"] == "LEASE_IMPACT_UNAFFECTED"));
    assert_eq!(status["adopted"]["ids"], serde_json::json!(["alice", "bob", "carol"]));
    assert_eq!(home.read("out/total.txt"), "60\n");
}
