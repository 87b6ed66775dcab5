//! Visions, replans and closure, each as a short story told to a real daemon. This file holds the words they share.

mod cli;
mod closure;
mod replans;
mod visions;
mod waits;

use rota::proto::*;

use crate::harness::Daemon;
use crate::harness::api::{Api, msg, observe, req};
use crate::harness::team::{Team, plan};

const CHECKED: &str =
    "checks.tests = 'make test'\nacceptance = [{ id = 'green', text = 'It passes.', check = 'tests' }]";
const UNCHECKED: &str = "acceptance = [{ id = 'docs', text = 'It is documented.' }]";
const TODO_A: &str = "todo = [{ title = 'a' }]";
const MONITOR: &str = "monitor = [{ title = 'ci', cadence = '1h', expires_after = '1d' }]";

/// A team whose failed turns are retried at once, with hosts for alice and bob.
fn start(parts: &[&str]) -> (Team<Daemon>, Api, Api) {
    let team = Team::start(&format!("goal.policy.retry_delay = '1ms'\n{}", parts.join("\n")));
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    (team, alice, bob)
}

/// A message from the fields of a JSON object, in which `'` stands for `"`.
#[track_caller]
fn parse<M: prost::Name + Default>(fields: &str) -> M {
    json::from_json(&format!("{{{fields}}}").replace('\'', "\"")).unwrap()
}

#[track_caller]
fn result(kind: &str, fields: &[&str]) -> TurnResult {
    let head = format!("'kind': '{kind}', 'summary': 'It is {kind}.'");
    parse(&[&[head.as_str()][..], fields].concat().join(", "))
}

const EVIDENCE: &str = "'evidence': [{'kind': 'commit', 'ref': 'abc'}]";
const NO_FOLLOWUP: &str = "'no_followup': 'That is all.'";
const OPEN_VISION: &str = "'vision': {'summary': 'Go north.', 'acceptance': 'At the pole.'}";
const UNCHANGED: &str = "'vision_unchanged': 'It still holds.'";
const WATCH_CI: &str = "'deltas': [{'kind': 'watch_lane', 'todo': 'ci'}]";
const ADD_B: &str = "'todos': [{'id': 'b', 'title': 'b'}]";

fn done() -> TurnResult {
    result("completed", &[EVIDENCE, NO_FOLLOWUP])
}

#[track_caller]
fn set_vision(fields: &str) -> SetVisionRequest {
    req!(SetVisionRequest { patch: parse::<Vision>(fields) })
}

fn vision(agent: &Api) -> GetVisionResponse {
    agent.ok(req!(GetVisionRequest {}))
}

fn keeps_open(api: &Api) -> Vec<String> {
    api.status().route.unwrap().keeps_open
}

/// Begins a turn, which must be a replan with this trigger.
#[track_caller]
fn begin_replan(agent: &Api, trigger: Trigger) -> Contract {
    let contract = agent.begin_when_ready();
    assert_eq!(contract.action(), Action::Replan, "{contract:?}");
    let owed = agent.status().obligations.into_iter().find(|owed| owed.id == contract.obligation);
    assert_eq!(owed.map(|owed| owed.trigger()), Some(trigger), "{contract:?}");
    contract
}

#[track_caller]
fn replan(agent: &Api, trigger: Trigger, fields: &[&str]) -> Settlement {
    agent.settle(&begin_replan(agent, trigger), result("replanned", fields))
}

/// A replan that must settle its obligation.
#[track_caller]
fn replan_well(agent: &Api, trigger: Trigger, fields: &[&str]) -> Settlement {
    let contract = begin_replan(agent, trigger);
    let settlement = agent.settle(&contract, result("replanned", fields));
    assert_eq!(settlement.state(), TurnState::Settled, "{settlement:?}");
    assert!(agent.status().obligations.iter().all(|owed| owed.id != contract.obligation), "{settlement:?}");
    settlement
}

#[track_caller]
fn finish_audit(host: &Api, contract: &Contract, passed: bool) {
    assert_eq!(contract.action(), Action::Audit, "{contract:?}");
    let output = if passed { "" } else { "2 tests failed" };
    let receipt = |check: &Check| msg!(CheckReceipt { check: check.clone(), passed, output });
    let checks: Vec<_> = contract.checks.iter().map(receipt).collect();
    host.attest(contract, result("answered", &[]), msg!(Attestation { checks }));
}

#[track_caller]
fn audit(host: &Api, passed: bool) {
    finish_audit(host, &host.begin(), passed);
}

#[track_caller]
fn assert_complete(agent: &Api) {
    assert_eq!(keeps_open(agent), [""; 0]);
    let idle = agent.idle();
    assert_eq!((idle.outlook(), idle.hint.unwrap().stop_reason()), (Outlook::Complete, StopReason::Terminal));
}

#[track_caller]
fn assert_kept_open(agent: &Api, by: &[&str]) {
    assert_eq!(keeps_open(agent), by);
    assert_ne!(agent.hint().action(), HintAction::Stop);
}
