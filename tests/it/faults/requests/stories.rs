//! Good requests in a good order, which chance alone would seldom find. Each is sent with a field or two changed.
//!
//! The text `?` stands for the latest value that the daemon gave for a field of that name. So does an empty fence or basis.

pub type Story = &'static [(&'static str, &'static str)];

const BEGIN: (&str, &str) = ("BeginTurn", r#"{"agent": "alice"}"#);
const ADD: (&str, &str) = ("AddTodos", r#"{"todos": [{"title": "More", "writes": ["docs"]}]}"#);
const ALIGN: (&str, &str) = ("GetAlignment", r#"{"agent": "alice"}"#);
const RELEASE: (&str, &str) = ("ReleaseLease", r#"{"fence": {}, "usage": {"tokens": 5}}"#);

#[rustfmt::skip]
pub const STORIES: &[Story] = &[
    &[ADD, BEGIN, ("SettleTurn", r#"{"turn": "?", "result": {"kind": "RESULT_KIND_COMPLETED", "summary": "s", "evidence": [{"ref": "r"}],
        "successors": [{"title": "Next"}], "usage": {"tokens": 5, "cost_usd": 0.5}, "vision": {"summary": "v"}},
        "attestation": {"anchors": [{"kind": "EVIDENCE_KIND_COMMIT", "ref": "abc"}]}}"#), RELEASE],
    &[ADD, BEGIN, ("RecordResult", r#"{"turn": "?", "result": {"kind": "RESULT_KIND_DEFERRED", "summary": "s", "resume_when": {"delay": "60s"}}}"#),
        ("ResumeTurn", r#"{"turn": "?", "ttl": "60s"}"#), ("SettleTurn", r#"{"turn": "?"}"#), RELEASE],
    &[BEGIN, ("SettleTurn", r#"{"turn": "?", "result": {"kind": "RESULT_KIND_REPLANNED", "summary": "s", "todos": [{"title": "Anew"}]}}"#), RELEASE],
    &[BEGIN, ("ServeTurns", r#"{"open": {"goal": "g", "agent": "alice", "session": "s", "settle": {"turn": "?", "last": true,
        "result": {"kind": "RESULT_KIND_PROGRESS", "summary": "s", "usage": {"tokens": 5}}}}}"#), RELEASE],
    &[("BeginTurn", r#"{"agent": "carol"}"#), ("SettleTurn", r#"{"turn": "?", "result": {"kind": "RESULT_KIND_FAILED", "summary": "s",
        "provider_fault": {"kind": "FAULT_KIND_OUTAGE", "retry_after": "0.001s"}}}"#), RELEASE],
    &[("AcquireLease", r#"{"agent": "bob", "todo": "d", "ttl": "60s"}"#), ("RenewLease", r#"{"fence": {}, "ttl": "60s"}"#),
        ("TransferLease", r#"{"fence": {}, "to_agent": "carol"}"#), ("PrepareEffect", r#"{"fence": {}, "ref": "e"}"#),
        ("RevokeLease", r#"{"todo": "d"}"#), ("ResolveEffect", r#"{"ref": "e", "state": "EFFECT_STATE_ABSENT"}"#)],
    &[("CompleteTodo", r#"{"fence": {"todo": "e"}, "evidence": [{"ref": "r"}]}"#),
        ("RefuteSource", r#"{"todo": "e", "reason": "why", "counterevidence": [{"ref": "r"}]}"#), ("RollBackTodo", r#"{"todo": "e", "reason": "why"}"#)],
    &[("EditTodo", r#"{"todo": {"id": "monitor", "title": "t", "monitor": {"cadence": "60s", "max_unchanged": 3}}, "fields": ["title", "monitor"]}"#),
        ("ObserveMonitor", r#"{"monitor": "monitor", "observation": {"result_hash": "h", "material": true}}"#)],
    &[("ApplyPlan", r#"{"plan": {"goal": {"id": "g", "objective": "Keep the rules.", "checks": [{"name": "tests", "command": "true"}],
        "budget": {"turns": 999, "window": "600s"}, "policy": {"retry_delay": "1s"}}, "agents": [{"id": "alice", "budget": {"tokens": 999}}]}}"#)],
    &[("ReportPresence", r#"{"open": {"goal": "g", "agent": "bob", "provider": "p", "handle": "h", "session": "s", "report": {"state": "PRESENCE_STATE_IDLE"}}}"#)],
    &[("SendRequest", r#"{"agent": "alice", "brief": {"to": "bob", "text": "Look."}}"#), ("ReadRequest", r#"{"request": "?"}"#),
        ("ReviseRequest", r#"{"request": "?", "brief": "Again."}"#), ("ReadRequest", r#"{"request": "?"}"#),
        ("AnswerRequest", r#"{"request": "?", "reply": {"stance": "STANCE_DEFER", "result": "r"}}"#), ("CancelRequest", r#"{"request": "?"}"#)],
    &[("ChangeTodo", r#"{"change": {"todo": "c", "defer": {"signal": "go"}}}"#), ("RaiseSignal", r#"{"signal": "go"}"#),
        ("ChangeTodo", r#"{"change": {"todo": "c", "supersede": {"successors": [{"title": "Instead"}]}}}"#)],
    &[("SetVision", r#"{"agent": "alice", "patch": {"summary": "s", "scope": "s", "acceptance": "a", "dreaming_policy": "any"}}"#),
        ("ProposeDream", r#"{"agent": "bob", "for_agent": "alice", "summary": "s", "patch": {"summary": "v"}}"#),
        ("AnswerDream", r#"{"agent": "alice", "dream": "?", "approve": true}"#)],
    &[ALIGN, ("FreezeIntent", r#"{"basis": {}, "intent": {"permissions": ["src", "docs"], "policy": {"allow": ["AMENDMENT_CLASS_WORK_GRAPH"], "verify_work_graph": true}}}"#),
        ALIGN, ("AdoptIntent", r#"{"agent": "alice", "basis": {}}"#), ("AdoptIntent", r#"{"agent": "bob", "basis": {}}"#),
        ("ProposeAmendment", r#"{"agent": "alice", "amendment": {"basis": {}, "changed": ["c"], "evidence": [{"ref": "r"}], "todos": [{"title": "Amend"}]}}"#),
        ("VerifyAmendment", r#"{"agent": "bob", "proposal": "?", "review": {"approve": true, "reason": "r", "digest": "?"}}"#),
        ("ReserveAmendment", r#"{"proposal": "?", "digest": "?"}"#), ("CommitAmendment", r#"{"proposal": "?", "digest": "?"}"#),
        ALIGN, ("AdoptIntent", r#"{"agent": "alice", "basis": {}}"#)],
];
