//! Every RPC against every kind of token. A new RPC needs one line in [`CALLS`].

use prost_reflect::{DynamicMessage, MethodDescriptor, Value};
use rota::client::Error;
use tonic::transport::{Channel, Endpoint};
use tonic_prost::ProstCodec;

use super::*;
use crate::harness::api::methods;

/// The method, who gets past access, and a request. `goal` and `operation_id` are filled in.
///
/// `O` is the owner, `S` a scheduler and `R` a reader. `H` and `A` are alice's host and agent, and `h` and `a` are
/// bob's. `X` and `Y`, the reader, are tokens of another goal. Alice has `turn-1` on `running` at epoch 1, with the effect `e` prepared.
/// She has received `req-1` and sent `req-2`.
#[rustfmt::skip]
const CALLS: &[(&str, &str, &str)] = &[
    ("ApplyPlan", "O", r#"{"plan": {"goal": {"id": "g", "objective": "Another."}}, "dry_run": true}"#),
    ("ListGoals", "OHASRhaXY", "{}"),
    ("GetStatus", "OHARha", "{}"),
    ("UpdateGoal", "O", r#"{"automation_off": true}"#),
    ("DeleteGoal", "O", "{}"),
    ("AddAgent", "O", r#"{"agent": {"id": "dave"}}"#),
    ("RemoveAgent", "O", r#"{"agent": "carol"}"#),
    ("ListAgents", "OHARha", "{}"),
    ("ReadLog", "OHARha", "{}"),
    ("WatchLog", "OHARha", "{}"),
    ("AddTodos", "OHA", r#"{"agent": "alice", "todos": [{"title": "new"}]}"#),
    ("GetTodo", "OHARha", r#"{"todo": "free"}"#),
    ("ListTodos", "OHARha", "{}"),
    ("EditTodo", "OHA", r#"{"agent": "alice", "todo": {"id": "free", "body": "b"}, "fields": ["body"]}"#),
    ("ClaimTodo", "OHA", r#"{"agent": "alice", "todo": "free"}"#),
    ("CompleteTodo", "OHA", r#"{"fence": {"todo": "running", "epoch": 1}}"#),
    ("ChangeTodo", "OHA", r#"{"agent": "alice", "change": {"todo": "free", "block": "why"}}"#),
    ("RollBackTodo", "OHA", r#"{"agent": "alice", "todo": "free", "reason": "why"}"#),
    ("AnswerGate", "O", r#"{"gate": "gate", "verdict": "VERDICT_APPROVE"}"#),
    ("ObserveMonitor", "OHA", r#"{"agent": "alice", "monitor": "monitor", "observation": {"result_hash": "h"}}"#),
    ("RaiseSignal", "OHAha", r#"{"signal": "go"}"#),
    ("AcquireLease", "OHA", r#"{"agent": "alice", "todo": "free"}"#),
    ("RenewLease", "OHA", r#"{"fence": {"todo": "running", "epoch": 1}}"#),
    ("ReleaseLease", "OHA", r#"{"fence": {"todo": "running", "epoch": 1}}"#),
    ("TransferLease", "OHA", r#"{"fence": {"todo": "running", "epoch": 1}, "to_agent": "bob"}"#),
    ("RevokeLease", "O", r#"{"todo": "running"}"#),
    ("ListLeases", "OHARha", "{}"),
    ("Decide", "OHAR", r#"{"agent": "alice"}"#),
    ("BeginTurn", "OHA", r#"{"agent": "alice"}"#),
    ("RecordResult", "OHA", r#"{"turn": "turn-1", "result": {"kind": "RESULT_KIND_FAILED", "summary": "s"}}"#),
    ("ResumeTurn", "OHA", r#"{"turn": "turn-1"}"#),
    ("SettleTurn", "OHA", r#"{"turn": "turn-1", "result": {"kind": "RESULT_KIND_FAILED", "summary": "s"}}"#),
    ("ServeTurns", "OHA", r#"{"open": {"goal": "g", "agent": "alice", "session": "s"}}"#),
    ("RerunAgent", "OHA", r#"{"turn": "turn-1"}"#),
    ("ReportUsage", "OHA", r#"{"turn": "turn-1", "usage": {"tokens": 1}}"#),
    ("GetBranch", "OHAha", "{}"),
    ("ReportBranch", "OHh", r#"{"checkout": {"repository": "r", "path": "/r"}}"#),
    ("SubmitChange", "OH", r#"{"turn": "turn-1", "result": {"kind": "RESULT_KIND_COMPLETED", "summary": "s"}}"#),
    ("PrepareLanding", "OH", r#"{"turn": "turn-1", "commit": "0123456789012345678901234567890123456789"}"#),
    ("GetTurn", "OHAR", r#"{"turn": "turn-1"}"#),
    ("PrepareEffect", "OHA", r#"{"fence": {"todo": "running", "epoch": 1}, "ref": "other"}"#),
    ("ResolveEffect", "OHA", r#"{"ref": "e", "state": "EFFECT_STATE_ABSENT", "epoch": 1}"#),
    ("GetEffect", "OHARha", r#"{"ref": "e"}"#),
    ("GetHint", "OHASR", r#"{"agent": "alice"}"#),
    ("WatchHints", "OHASR", r#"{"agent": "alice"}"#),
    ("AcknowledgeHint", "OHS", r#"{"agent": "alice", "hint": "h"}"#),
    ("FailHint", "OHS", r#"{"agent": "alice", "hint": "h"}"#),
    ("WatchAttention", "OHASRha", "{}"),
    ("ClaimNotice", "OHSh", r#"{"cause": "c"}"#),
    ("ListPeers", "OHARha", "{}"),
    ("WatchPeers", "OHARha", "{}"),
    ("ReportPresence", "OHA", r#"{"open": {"goal": "g", "agent": "alice", "provider": "p", "session": "s"}}"#),
    ("WaitForPeer", "OHARha", r#"{"agent": "alice", "timeout": "0.001s"}"#),
    ("TailPeer", "OHAha", r#"{"agent": "alice"}"#),
    ("ListAttention", "OHASRha", "{}"),
    ("CheckSources", "OHh", r#"{"todo": "free"}"#),
    ("RefuteSource", "O", r#"{"todo": "free", "reason": "why"}"#),
    ("SendRequest", "OHA", r#"{"agent": "alice", "brief": {"to": "carol", "text": "Look."}}"#),
    ("GetRequest", "OHA", r#"{"request": "req-1"}"#),
    ("ListRequests", "OHA", r#"{"agent": "alice"}"#),
    ("ReadRequest", "OHA", r#"{"request": "req-1"}"#),
    ("AnswerRequest", "OHA", r#"{"request": "req-1"}"#),
    ("ReviseRequest", "OHA", r#"{"request": "req-2", "brief": "Again."}"#),
    ("CancelRequest", "OHA", r#"{"request": "req-2"}"#),
    ("GetVision", "OHAR", r#"{"agent": "alice"}"#),
    ("SetVision", "OHA", r#"{"agent": "alice"}"#),
    ("ProposeDream", "OHA", r#"{"agent": "alice"}"#),
    ("AnswerDream", "OHA", r#"{"agent": "alice"}"#),
    ("ReadEvidence", "OHAR", r#"{"agent": "alice"}"#),
    ("GetRoute", "OHAR", r#"{"agent": "alice"}"#),
    ("VerifyAcceptance", "OHAha", "{}"),
    ("DismissObligation", "O", r#"{"obligation": "missing"}"#),
    ("FreezeIntent", "O", "{}"),
    ("GetAlignment", "OHAR", r#"{"agent": "alice"}"#),
    ("ProposeAmendment", "OHA", r#"{"agent": "alice"}"#),
    ("VerifyAmendment", "OHA", r#"{"agent": "alice"}"#),
    ("ReserveAmendment", "OHAha", r#"{"proposal": "missing"}"#),
    ("CommitAmendment", "OHAha", r#"{"proposal": "missing"}"#),
    ("AbortAmendment", "OHAha", r#"{"proposal": "missing"}"#),
    ("AdoptIntent", "OHA", r#"{"agent": "alice"}"#),
    ("GetAmendment", "OHARha", r#"{"proposal": "missing"}"#),
    ("ListAmendments", "OHARha", "{}"),
    ("BindSession", "OHA", r#"{"agent": "alice"}"#),
    ("ResolveSession", "OHAha", "{}"),
    ("CreateSignIn", "ORY", "{}"),
    ("SignIn", "", "{}"),
    ("SignOut", "", "{}"),
    ("GetPulse", "OHARha", "{}"),
    ("ListGoalSummaries", "OHASRhaXY", "{}"),
    ("GetBoard", "OHARha", "{}"),
    ("GetGraph", "OHARha", "{}"),
    ("ExplainTodo", "OHARha", r#"{"todo": "free"}"#),
    ("ListTeam", "OHARha", "{}"),
    ("ListTurns", "OHARha", "{}"),
    ("GetSpending", "OHAR", r#"{"agent": "alice"}"#),
    ("GetDaemon", "OHASRhaXY", "{}"),
    ("IssueToken", "OH", r#"{"role": "ROLE_AGENT", "agents": ["alice"], "for_runner": true}"#),
    ("RevokeToken", "O", r#"{"id": "000000000000"}"#),
    ("ListTokens", "O", "{}"),
    ("ExportStore", "O", "{}"),
    ("ImportStore", "O", "{}"),
    ("VerifyStore", "O", "{}"),
    ("CompactStore", "O", "{}"),
    // Last, since the owner's call ends the daemon.
    ("StopDaemon", "O", "{}"),
];

const PLAN: &str = "
    goal.policy.share_output = true
    todo = [{ id = 'running', title = 'private' }, { id = 'free', title = 'private' }]
    gate = [{ id = 'gate', question = 'private', scope = 'prod:action:x' }]
    monitor = [{ id = 'monitor', title = 'private', cadence = '1h', max_unchanged = 9 }]";

fn connect(team: &Team<crate::harness::Daemon>) -> Channel {
    block_on(Endpoint::from_shared(format!("http://{}", team.daemon.address())).unwrap().connect()).unwrap()
}

/// Sends one message and waits for one, which suits every kind of RPC.
fn send(channel: &Channel, token: &str, path: &str, message: impl prost::Message + 'static) -> Result<(), Error> {
    let mut request = tonic::Request::new(tokio_stream::once(message));
    if !token.is_empty() {
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    }
    block_on(async {
        let mut grpc = tonic::client::Grpc::new(channel.clone());
        grpc.ready().await.unwrap();
        let responses = grpc.streaming(request, path.parse().unwrap(), ProstCodec::<_, ()>::default()).await?;
        responses.into_inner().message().await.map(drop).map_err(Error::from)
    })
}

fn call(channel: &Channel, token: &str, method: &MethodDescriptor, json: &str) -> Result<(), Error> {
    let json: serde_json::Value = serde_json::from_str(json).unwrap();
    let mut request = DynamicMessage::deserialize(method.input(), json).unwrap();
    for (field, value) in [("goal", GOAL.to_owned()), ("operation_id", uuid::Uuid::now_v7().to_string())] {
        request.try_set_field_by_name(field, Value::String(value)).ok();
    }
    send(channel, token, &format!("/{}/{}", method.parent_service().full_name(), method.name()), request)
}

fn tokens(team: &Team<crate::harness::Daemon>) -> Vec<(char, String)> {
    let mut other = plan("");
    other.plan.as_mut().unwrap().goal.as_mut().unwrap().id = "other".into();
    team.ok(other);
    let issue = |goal: &str, role: Role, agent: Option<&str>| {
        team.ok(msg!(IssueTokenRequest { goal, role, agents: Vec::from_iter(agent.map(String::from)) })).secret
    };
    let mut tokens = vec![('h', issue(GOAL, Role::Host, Some("bob"))), ('a', issue(GOAL, Role::Agent, Some("bob")))];
    let alice = Some("alice");
    for (who, role, agent) in
        [('H', Role::Host, alice), ('A', Role::Agent, alice), ('S', Role::Scheduler, None), ('R', Role::Reader, None)]
    {
        tokens.extend([
            (who, issue(GOAL, role, agent)),
            (if role == Role::Reader { 'Y' } else { 'X' }, issue("other", role, agent)),
        ]);
    }
    tokens.push(('O', team.daemon.owner_token()));
    tokens
}

#[test]
fn every_rpc_that_is_served_has_a_row() {
    let team = Team::start("");
    for method in methods().iter().filter(|method| CALLS.iter().all(|row| row.0 != method.name())) {
        let error = call(&connect(&team), &team.daemon.owner_token(), method, "{}").err();
        let is_served = !error.is_some_and(|error| error.message.contains(tonic::Code::Unimplemented.description()));
        assert!(!is_served, "add {} to CALLS", method.name());
    }
}

#[test]
fn every_rpc_admits_its_roles_and_for_any_other_token_changes_and_reveals_nothing() {
    let team = Team::start(PLAN);
    let alice = team.agent("alice");
    alice.ok(prepare(&alice.begin().fence, "e"));
    for (agent, to) in [("carol", "alice"), ("alice", "carol")] {
        team.ok(req!(SendRequestRequest { agent, brief: msg!(Brief { to, text: "private" }) }));
    }
    let (channel, tokens, methods) = (connect(&team), tokens(&team), methods());
    let call = |token: &str, name: &str, json: &str| {
        call(&channel, token, methods.iter().find(|method| method.name() == name).unwrap(), json)
    };

    let before = (team.position(), team.ok(ListTokensRequest::default()));
    for (name, admitted, json) in CALLS {
        for token in ["", "rota_unknown"] {
            assert_eq!(call(token, name, json).unwrap_err().reason, Reason::Unauthenticated, "{name}");
        }
        for (who, token) in tokens.iter().filter(|(who, _)| !admitted.contains(*who)) {
            let Err(error) = call(token, name, json) else { panic!("{name} admitted {who}") };
            assert_eq!(error.reason, Reason::Forbidden, "{name} by {who}: {error}");
            assert!(!error.message.contains("private") && error.metadata.is_empty(), "{name} by {who}: {error}");
        }
    }
    assert_eq!((team.position(), team.ok(ListTokensRequest::default())), before);

    for (name, admitted, json) in CALLS {
        for (who, token) in tokens.iter().filter(|(who, _)| admitted.contains(*who)) {
            let error = call(token, name, json).err();
            let barred = error.filter(|error| matches!(error.reason, Reason::Forbidden | Reason::Unauthenticated));
            assert!(barred.is_none(), "{name} by {who}: {barred:?}");
        }
    }
}

#[test]
fn health_needs_no_token_and_reflection_needs_one() {
    use tonic_reflection::pb::v1::ServerReflectionRequest;
    use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
    use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
    use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

    let team = Team::start("");
    let mut health = tonic_health::pb::health_client::HealthClient::new(connect(&team));
    let status = block_on(health.check(tonic_health::pb::HealthCheckRequest::default())).unwrap().into_inner().status();
    assert_eq!(status, tonic_health::pb::health_check_response::ServingStatus::Serving);

    let list = msg!(ServerReflectionRequest { message_request: MessageRequest::ListServices(String::new()) });
    let mut reflection = ServerReflectionClient::new(connect(&team));
    let refused = block_on(reflection.server_reflection_info(tokio_stream::once(list.clone()))).unwrap_err();
    assert_eq!(refused.code(), tonic::Code::Unauthenticated);

    let mut request = tonic::Request::new(tokio_stream::once(list));
    let bearer = format!("Bearer {}", team.agent("alice").token.unwrap());
    request.metadata_mut().insert("authorization", bearer.parse().unwrap());
    let mut responses = block_on(reflection.server_reflection_info(request)).unwrap().into_inner();
    let response = block_on(responses.message()).unwrap().unwrap().message_response;
    let Some(MessageResponse::ListServicesResponse(listed)) = response else { panic!("{response:?}") };
    for method in methods() {
        assert!(listed.service.iter().any(|service| service.name == method.parent_service().full_name()));
    }
}
