//! Every request that can change a goal, with the access that it needs and the function that decides it.

mod amendments;
mod apply_plan;
mod begin;
mod branch;
mod effects;
mod goals;
mod landing;
mod leases;
mod planning;
mod record;
mod requests;
mod result;
mod runs;
mod scheduler;
pub mod serve;
mod settle;
mod sources;
mod todos;
mod visions;
mod wakeups;
mod writeback;

pub use apply_plan::ApplyPlan;

use super::landing::submission;
use super::operation::{self, Ran};
use super::{Access, Decided, Tx};
use crate::proto::*;

pub trait Command: Send + Sync + 'static {
    type Response: Send + 'static;
    const ACCESS: Access;

    fn goal(&self) -> &str;

    fn execute(&self, tx: &mut Tx) -> Decided<Self::Response>;
}

/// As [`run_once`], for a command that can wait until a landing has ended.
fn mutate<R: Command + Mutation>(
    tx: &mut Tx,
    request: &R,
    identity: &R,
    decide: impl FnOnce(&mut Tx) -> Decided<Ran<<R as Rpc>::Response>>,
) -> Decided<<R as Rpc>::Response> {
    run_once(tx, request, identity, |tx| submission::keeping_judgements(tx, decide))
}

/// Runs `decide` once for the request's operation id.
fn run_once<R: Command + Mutation>(
    tx: &mut Tx,
    request: &R,
    identity: &R,
    decide: impl FnOnce(&mut Tx) -> Decided<Ran<<R as Rpc>::Response>>,
) -> Decided<<R as Rpc>::Response> {
    // The owner's receipts outlive the goal, so that a deletion can be retried.
    if !tx.caller.is_owner() {
        tx.caller.check_current(tx, request.goal())?;
    }
    operation::once::<R>(tx, request.operation_id(), operation::digest(identity), |tx| {
        tx.caller.check_current(tx, request.goal())?;
        decide(tx)
    })
}

macro_rules! commands {
    ($($request:ident -> $response:ident: $access:ident, $how:ident($decide:path);)*) => {
        #[cfg(test)]
        pub const NAMES: &[&str] = &[$(stringify!($request)),*];
        $(
        impl Command for $request {
            type Response = $response;
            const ACCESS: Access = Access::$access;

            fn goal(&self) -> &str {
                &self.goal
            }

            fn execute(&self, tx: &mut Tx) -> Decided<$response> {
                commands!(@$how tx, self, $decide)
            }
        }
    )*};
    (@once $tx:ident, $request:ident, $decide:path) => {
        mutate($tx, $request, $request, |tx| $decide(tx, $request).map(Ran::Once))
    };
    // It tells what has happened already. If it waited for a landing, that landing's host might be waiting for it.
    (@fact $tx:ident, $request:ident, $decide:path) => {
        run_once($tx, $request, $request, |tx| $decide(tx, $request).map(Ran::Once))
    };
    // The function deals with the operation id itself, or has no need of one.
    (@own $tx:ident, $request:ident, $decide:path) => {{
        $tx.caller.check_current($tx, &$request.goal)?;
        $decide($tx, $request)
    }};
}

commands! {
    UpdateGoalRequest -> UpdateGoalResponse: Own, once(goals::update);
    DeleteGoalRequest -> DeleteGoalResponse: Own, once(goals::delete);
    AddAgentRequest -> AddAgentResponse: Own, once(goals::add_agent);
    RemoveAgentRequest -> RemoveAgentResponse: Own, once(goals::remove_agent);

    AddTodosRequest -> AddTodosResponse: Act, once(todos::add);
    EditTodoRequest -> EditTodoResponse: Act, once(todos::edit);
    ClaimTodoRequest -> ClaimTodoResponse: Act, once(todos::claim);
    CompleteTodoRequest -> CompleteTodoResponse: Act, own(todos::complete);
    ChangeTodoRequest -> ChangeTodoResponse: Act, once(todos::change);
    RollBackTodoRequest -> RollBackTodoResponse: Act, once(todos::roll_back);
    AnswerGateRequest -> AnswerGateResponse: Own, once(wakeups::answer_gate);
    ObserveMonitorRequest -> ObserveMonitorResponse: Act, once(wakeups::observe);
    RaiseSignalRequest -> RaiseSignalResponse: Act, once(wakeups::raise_signal);
    CheckSourcesRequest -> CheckSourcesResponse: Act, own(sources::check);
    RefuteSourceRequest -> RefuteSourceResponse: Own, once(sources::refute);

    AcquireLeaseRequest -> AcquireLeaseResponse: Act, once(leases::acquire);
    RenewLeaseRequest -> RenewLeaseResponse: Act, own(leases::renew);
    ReleaseLeaseRequest -> ReleaseLeaseResponse: Act, once(leases::release);
    TransferLeaseRequest -> TransferLeaseResponse: Act, once(leases::transfer);
    RevokeLeaseRequest -> RevokeLeaseResponse: Own, once(leases::revoke);

    BeginTurnRequest -> BeginTurnResponse: Act, own(begin::begin);
    RecordResultRequest -> RecordResultResponse: Act, once(record::record);
    ResumeTurnRequest -> ResumeTurnResponse: Act, once(record::resume);
    SettleTurnRequest -> SettleTurnResponse: Act, own(settle::settle);
    RerunAgentRequest -> RerunAgentResponse: Act, once(runs::rerun);
    ReportUsageRequest -> ReportUsageResponse: Act, once(runs::report_usage);
    PrepareEffectRequest -> PrepareEffectResponse: Act, once(effects::prepare);
    ResolveEffectRequest -> ResolveEffectResponse: Act, fact(effects::resolve);

    ReportBranchRequest -> ReportBranchResponse: Act, fact(branch::report);
    SubmitChangeRequest -> SubmitChangeResponse: Act, once(landing::submit);
    PrepareLandingRequest -> PrepareLandingResponse: Act, once(landing::prepare);

    AcknowledgeHintRequest -> AcknowledgeHintResponse: Schedule, once(scheduler::acknowledge);
    FailHintRequest -> FailHintResponse: Schedule, once(scheduler::fail);
    ClaimNoticeRequest -> ClaimNoticeResponse: Schedule, once(scheduler::claim_notice);

    SendRequestRequest -> SendRequestResponse: Act, once(requests::send);
    ReadRequestRequest -> ReadRequestResponse: Act, once(requests::read);
    AnswerRequestRequest -> AnswerRequestResponse: Act, once(requests::answer);
    ReviseRequestRequest -> ReviseRequestResponse: Act, once(requests::revise);
    CancelRequestRequest -> CancelRequestResponse: Act, once(requests::cancel);

    SetVisionRequest -> SetVisionResponse: Act, once(visions::set);
    ProposeDreamRequest -> ProposeDreamResponse: Act, once(visions::propose_dream);
    AnswerDreamRequest -> AnswerDreamResponse: Act, once(visions::answer_dream);
    VerifyAcceptanceRequest -> VerifyAcceptanceResponse: Act, own(visions::verify_acceptance);
    DismissObligationRequest -> DismissObligationResponse: Own, once(visions::dismiss);

    FreezeIntentRequest -> FreezeIntentResponse: Own, once(amendments::freeze);
    ProposeAmendmentRequest -> ProposeAmendmentResponse: Act, once(amendments::propose);
    VerifyAmendmentRequest -> VerifyAmendmentResponse: Act, once(amendments::verify);
    ReserveAmendmentRequest -> ReserveAmendmentResponse: Act, once(amendments::reserve);
    CommitAmendmentRequest -> CommitAmendmentResponse: Act, once(amendments::commit);
    AbortAmendmentRequest -> AbortAmendmentResponse: Act, once(amendments::abort);
    AdoptIntentRequest -> AdoptIntentResponse: Act, once(amendments::adopt);
    BindSessionRequest -> BindSessionResponse: Act, once(amendments::bind_session);
}
