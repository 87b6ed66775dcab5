//! Every RPC, and the function that serves it.

use std::sync::Arc;

use anyhow::Result;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tonic_health::server::{HealthReporter, health_reporter};

use super::Api;
use super::auth::Bearer;
use super::streams::Stream;
use crate::proto::*;

#[derive(Clone)]
struct Service(Arc<Api>);

macro_rules! services {
    ($($module:ident::$service:ident as $server:ident {
        $($method:ident($request:ty) -> $response:ty $(as $stream:ident)? = $handler:ident;)*
    })*) => {
        $(#[tonic::async_trait]
        impl $module::$service for Service {$(
            $(type $stream = $response;)?

            async fn $method(&self, request: Request<$request>) -> Result<Response<$response>, Status> {
                let (bearer, request) = Bearer::of(request)?;
                Ok(Response::new(self.0.$handler(bearer, request).await?))
            }
        )*})*

        pub const NAMES: &[&str] = &[$($module::SERVICE_NAME,)*];

        fn rota_routes(service: Service) -> Routes {
            Routes::default()
                $(.add_service($module::$server::new(service.clone()).max_decoding_message_size(MAX_REQUEST_BYTES)))*
        }
    };
}

services! {
    goal_service_server::GoalService as GoalServiceServer {
        apply_plan(ApplyPlanRequest) -> ApplyPlanResponse = apply_plan;
        list_goals(ListGoalsRequest) -> ListGoalsResponse = list_goals;
        get_status(GetStatusRequest) -> GetStatusResponse = query;
        update_goal(UpdateGoalRequest) -> UpdateGoalResponse = command;
        delete_goal(DeleteGoalRequest) -> DeleteGoalResponse = command;
        add_agent(AddAgentRequest) -> AddAgentResponse = command;
        remove_agent(RemoveAgentRequest) -> RemoveAgentResponse = command;
        list_agents(ListAgentsRequest) -> ListAgentsResponse = query;
        read_log(ReadLogRequest) -> ReadLogResponse = read_log;
        watch_log(WatchLogRequest) -> Stream<WatchLogResponse> as WatchLogStream = watch_log;
    }
    todo_service_server::TodoService as TodoServiceServer {
        add_todos(AddTodosRequest) -> AddTodosResponse = command;
        get_todo(GetTodoRequest) -> GetTodoResponse = query;
        list_todos(ListTodosRequest) -> ListTodosResponse = list_todos;
        edit_todo(EditTodoRequest) -> EditTodoResponse = command;
        claim_todo(ClaimTodoRequest) -> ClaimTodoResponse = command;
        complete_todo(CompleteTodoRequest) -> CompleteTodoResponse = command;
        change_todo(ChangeTodoRequest) -> ChangeTodoResponse = command;
        roll_back_todo(RollBackTodoRequest) -> RollBackTodoResponse = command;
        answer_gate(AnswerGateRequest) -> AnswerGateResponse = command;
        observe_monitor(ObserveMonitorRequest) -> ObserveMonitorResponse = command;
        raise_signal(RaiseSignalRequest) -> RaiseSignalResponse = command;
        check_sources(CheckSourcesRequest) -> CheckSourcesResponse = command;
        refute_source(RefuteSourceRequest) -> RefuteSourceResponse = command;
    }
    lease_service_server::LeaseService as LeaseServiceServer {
        acquire_lease(AcquireLeaseRequest) -> AcquireLeaseResponse = command;
        renew_lease(RenewLeaseRequest) -> RenewLeaseResponse = command;
        release_lease(ReleaseLeaseRequest) -> ReleaseLeaseResponse = command;
        transfer_lease(TransferLeaseRequest) -> TransferLeaseResponse = command;
        revoke_lease(RevokeLeaseRequest) -> RevokeLeaseResponse = command;
        list_leases(ListLeasesRequest) -> ListLeasesResponse = query;
    }
    turn_service_server::TurnService as TurnServiceServer {
        decide(DecideRequest) -> DecideResponse = query;
        begin_turn(BeginTurnRequest) -> BeginTurnResponse = command;
        record_result(RecordResultRequest) -> RecordResultResponse = command;
        resume_turn(ResumeTurnRequest) -> ResumeTurnResponse = command;
        settle_turn(SettleTurnRequest) -> SettleTurnResponse = command;
        serve_turns(Streaming<ServeTurnsRequest>) -> Stream<ServeTurnsResponse> as ServeTurnsStream = serve_turns;
        get_turn(GetTurnRequest) -> GetTurnResponse = query;
        prepare_effect(PrepareEffectRequest) -> PrepareEffectResponse = command;
        resolve_effect(ResolveEffectRequest) -> ResolveEffectResponse = command;
        get_effect(GetEffectRequest) -> GetEffectResponse = query;
    }
    scheduler_service_server::SchedulerService as SchedulerServiceServer {
        get_hint(GetHintRequest) -> GetHintResponse = query;
        watch_hints(WatchHintsRequest) -> Stream<WatchHintsResponse> as WatchHintsStream = watch_hints;
        acknowledge_hint(AcknowledgeHintRequest) -> AcknowledgeHintResponse = command;
        fail_hint(FailHintRequest) -> FailHintResponse = command;
        watch_attention(WatchAttentionRequest) -> Stream<WatchAttentionResponse> as WatchAttentionStream = watch_attention;
        claim_notice(ClaimNoticeRequest) -> ClaimNoticeResponse = command;
    }
    directory_service_server::DirectoryService as DirectoryServiceServer {
        list_peers(ListPeersRequest) -> ListPeersResponse = list_peers;
        watch_peers(WatchPeersRequest) -> Stream<WatchPeersResponse> as WatchPeersStream = watch_peers;
        report_presence(Streaming<ReportPresenceRequest>) -> Stream<ReportPresenceResponse> as ReportPresenceStream = report_presence;
        wait_for_peer(WaitForPeerRequest) -> WaitForPeerResponse = wait_for_peer;
        tail_peer(TailPeerRequest) -> TailPeerResponse = tail_peer;
        list_attention(ListAttentionRequest) -> ListAttentionResponse = list_attention;
    }
    request_service_server::RequestService as RequestServiceServer {
        send_request(SendRequestRequest) -> SendRequestResponse = command;
        get_request(GetRequestRequest) -> GetRequestResponse = query;
        list_requests(ListRequestsRequest) -> ListRequestsResponse = query;
        read_request(ReadRequestRequest) -> ReadRequestResponse = command;
        answer_request(AnswerRequestRequest) -> AnswerRequestResponse = command;
        revise_request(ReviseRequestRequest) -> ReviseRequestResponse = command;
        cancel_request(CancelRequestRequest) -> CancelRequestResponse = command;
    }
    vision_service_server::VisionService as VisionServiceServer {
        get_vision(GetVisionRequest) -> GetVisionResponse = query;
        set_vision(SetVisionRequest) -> SetVisionResponse = command;
        propose_dream(ProposeDreamRequest) -> ProposeDreamResponse = command;
        answer_dream(AnswerDreamRequest) -> AnswerDreamResponse = command;
        read_evidence(ReadEvidenceRequest) -> ReadEvidenceResponse = query;
        get_route(GetRouteRequest) -> GetRouteResponse = query;
        verify_acceptance(VerifyAcceptanceRequest) -> VerifyAcceptanceResponse = command;
        dismiss_obligation(DismissObligationRequest) -> DismissObligationResponse = command;
    }
    amendment_service_server::AmendmentService as AmendmentServiceServer {
        freeze_intent(FreezeIntentRequest) -> FreezeIntentResponse = command;
        get_alignment(GetAlignmentRequest) -> GetAlignmentResponse = query;
        propose_amendment(ProposeAmendmentRequest) -> ProposeAmendmentResponse = command;
        verify_amendment(VerifyAmendmentRequest) -> VerifyAmendmentResponse = command;
        reserve_amendment(ReserveAmendmentRequest) -> ReserveAmendmentResponse = command;
        commit_amendment(CommitAmendmentRequest) -> CommitAmendmentResponse = command;
        abort_amendment(AbortAmendmentRequest) -> AbortAmendmentResponse = command;
        adopt_intent(AdoptIntentRequest) -> AdoptIntentResponse = command;
        get_amendment(GetAmendmentRequest) -> GetAmendmentResponse = query;
        list_amendments(ListAmendmentsRequest) -> ListAmendmentsResponse = query;
        bind_session(BindSessionRequest) -> BindSessionResponse = command;
        resolve_session(ResolveSessionRequest) -> ResolveSessionResponse = query;
    }
    admin_service_server::AdminService as AdminServiceServer {
        get_daemon(GetDaemonRequest) -> GetDaemonResponse = get_daemon;
        stop_daemon(StopDaemonRequest) -> StopDaemonResponse = stop_daemon;
        issue_token(IssueTokenRequest) -> IssueTokenResponse = issue_token;
        revoke_token(RevokeTokenRequest) -> RevokeTokenResponse = revoke_token;
        list_tokens(ListTokensRequest) -> ListTokensResponse = list_tokens;
    }
}

/// Rota's services, with health and both versions of reflection.
pub async fn routes(api: &Arc<Api>) -> Result<(HealthReporter, Routes)> {
    let (health, health_service) = health_reporter();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DOCUMENTED_DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    super::health::set(&health, true).await;
    let routes = rota_routes(Service(api.clone())).add_service(health_service);
    let routes = routes.add_service(reflection().build_v1()?).add_service(reflection().build_v1alpha()?);
    Ok((health, routes.prepare()))
}
