//! Every unary RPC, from its request's bytes to its response's.
//!
//! Working on bytes lets all of them share one copy of the transport's and the engine's generic code, which would
//! otherwise be a third of the build.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use tonic::codegen::BoxFuture;

use super::Api;
use super::auth::Bearer;
use super::wire::{decode, encode};
use crate::kernel::{Access, Command, Decided, Query, Refusal, Tx};
use crate::proto::*;

pub type Handler = fn(Arc<Api>, Bearer, Bytes) -> Result<BoxFuture<Vec<u8>, Refusal>, Refusal>;

macro_rules! handlers {
    (commands { $($command:ident)* } queries { $($query:ident)* } others { $($other:ident = $method:ident)* }) => {
        pub fn handler(path: &str) -> Option<Handler> {
            Some(match path {
                $($command::PATH => command::<$command>,)*
                $($query::PATH => query::<$query>,)*
                $($other::PATH => |api, bearer, bytes| {
                    let request: $other = decode(bytes)?;
                    Ok(Box::pin(async move { api.$method(bearer, request).await.map(|response| encode(&response)) }))
                },)*
                _ => return None,
            })
        }
    };
}

handlers! {
    commands {
        UpdateGoalRequest DeleteGoalRequest AddAgentRequest RemoveAgentRequest
        AddTodosRequest EditTodoRequest ClaimTodoRequest CompleteTodoRequest ChangeTodoRequest RollBackTodoRequest
        AnswerGateRequest ObserveMonitorRequest RaiseSignalRequest CheckSourcesRequest RefuteSourceRequest
        AcquireLeaseRequest ReleaseLeaseRequest TransferLeaseRequest RevokeLeaseRequest
        BeginTurnRequest RecordResultRequest ResumeTurnRequest SettleTurnRequest PrepareEffectRequest
        ResolveEffectRequest RerunAgentRequest ReportUsageRequest
        ReportBranchRequest SubmitChangeRequest PrepareLandingRequest
        AcknowledgeHintRequest FailHintRequest ClaimNoticeRequest
        SendRequestRequest ReadRequestRequest AnswerRequestRequest ReviseRequestRequest CancelRequestRequest
        SetVisionRequest ProposeDreamRequest AnswerDreamRequest VerifyAcceptanceRequest DismissObligationRequest
        FreezeIntentRequest ProposeAmendmentRequest VerifyAmendmentRequest ReserveAmendmentRequest
        CommitAmendmentRequest AbortAmendmentRequest AdoptIntentRequest BindSessionRequest
    }
    queries {
        GetStatusRequest ListAgentsRequest
        GetTodoRequest
        ListLeasesRequest
        DecideRequest GetTurnRequest GetEffectRequest
        GetBranchRequest
        GetHintRequest
        GetSpendingRequest
        GetRequestRequest ListRequestsRequest
        GetVisionRequest ReadEvidenceRequest GetRouteRequest
        GetAlignmentRequest GetAmendmentRequest ListAmendmentsRequest ResolveSessionRequest
    }
    others {
        ApplyPlanRequest = apply_plan
        RenewLeaseRequest = renew_lease
        ListGoalsRequest = list_goals
        ReadLogRequest = read_log
        ListTodosRequest = list_todos
        ListPeersRequest = list_peers
        WaitForPeerRequest = wait_for_peer
        TailPeerRequest = tail_peer
        ListAttentionRequest = list_attention
        CreateSignInRequest = create_sign_in
        SignInRequest = sign_in
        SignOutRequest = sign_out
        GetPulseRequest = get_pulse
        ListGoalSummariesRequest = list_goal_summaries
        GetBoardRequest = get_board
        GetGraphRequest = get_graph
        ExplainTodoRequest = explain_todo
        ListTeamRequest = list_team
        ListTurnsRequest = list_turns
        GetDaemonRequest = get_daemon
        StopDaemonRequest = stop_daemon
        IssueTokenRequest = issue_token
        RevokeTokenRequest = revoke_token
        ListTokensRequest = list_tokens
        VerifyStoreRequest = verify_store
        CompactStoreRequest = compact_store
    }
}

fn command<C>(api: Arc<Api>, bearer: Bearer, bytes: Bytes) -> Result<BoxFuture<Vec<u8>, Refusal>, Refusal>
where
    C: Command<Response: Message> + Message + Default,
{
    let command: C = decode(bytes)?;
    let goal = command.goal().to_owned();
    on_goal(&api, bearer, C::ACCESS, &goal, Box::new(move |tx| command.execute(tx).map(|response| encode(&response))))
}

fn query<Q>(api: Arc<Api>, bearer: Bearer, bytes: Bytes) -> Result<BoxFuture<Vec<u8>, Refusal>, Refusal>
where
    Q: Query<Response: Message> + Message + Default,
{
    let query: Q = decode(bytes)?;
    let goal = query.goal().to_owned();
    on_goal(
        &api,
        bearer,
        Q::ACCESS,
        &goal,
        Box::new(move |tx| query.answer(tx.asking()).map(|response| encode(&response))),
    )
}

type Decide = Box<dyn FnMut(&mut Tx) -> Decided<Vec<u8>> + Send>;

fn on_goal(
    api: &Api,
    Bearer { caller, .. }: Bearer,
    access: Access,
    goal: &str,
    decide: Decide,
) -> Result<BoxFuture<Vec<u8>, Refusal>, Refusal> {
    caller.check(access, goal)?;
    let goal = api.engine.goal(goal);
    Ok(Box::pin(async move { goal.run_after_landings(&caller, decide).await }))
}
