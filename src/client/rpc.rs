//! The tables from each request to its path and its response.

use prost::Message;

use crate::proto::*;

/// A request with one response.
pub trait Unary: Message + Clone + 'static {
    type Response: Message + Default + 'static;
    const PATH: &'static str;

    /// The operation id, if the call is refused without one.
    fn required_operation_id(&mut self) -> Option<&mut String> {
        None
    }
}

/// A request for a list.
pub trait Paged: Unary {
    type Item;

    fn page(&mut self) -> &mut Option<Page>;

    /// The items, and the next page's token.
    fn split(response: Self::Response) -> (Vec<Self::Item>, String);
}

/// A request with a stream of responses.
pub trait Watched: Message + Clone + 'static {
    type Response: Message + Default + 'static;
    const PATH: &'static str;

    /// Becomes the request that goes on after `response`. Streams that start with a snapshot need no change.
    fn advance(&mut self, _response: &Self::Response) {}
}

macro_rules! unary {
    ($($service:ident { $($method:ident($request:ident $([$id:ident])?) -> $response:ident)* })*) => {$($(
        impl Unary for $request {
            type Response = $response;
            const PATH: &'static str = concat!("/rota.v1.", stringify!($service), "/", stringify!($method));

            $(fn required_operation_id(&mut self) -> Option<&mut String> {
                Some(&mut self.$id)
            })?
        }
    )*)*};
}

unary! {
    GoalService {
        ApplyPlan(ApplyPlanRequest [operation_id]) -> ApplyPlanResponse
        ListGoals(ListGoalsRequest) -> ListGoalsResponse
        GetStatus(GetStatusRequest) -> GetStatusResponse
        UpdateGoal(UpdateGoalRequest [operation_id]) -> UpdateGoalResponse
        DeleteGoal(DeleteGoalRequest [operation_id]) -> DeleteGoalResponse
        AddAgent(AddAgentRequest [operation_id]) -> AddAgentResponse
        RemoveAgent(RemoveAgentRequest [operation_id]) -> RemoveAgentResponse
        ListAgents(ListAgentsRequest) -> ListAgentsResponse
        ReadLog(ReadLogRequest) -> ReadLogResponse
    }
    TodoService {
        AddTodos(AddTodosRequest [operation_id]) -> AddTodosResponse
        GetTodo(GetTodoRequest) -> GetTodoResponse
        ListTodos(ListTodosRequest) -> ListTodosResponse
        EditTodo(EditTodoRequest [operation_id]) -> EditTodoResponse
        ClaimTodo(ClaimTodoRequest [operation_id]) -> ClaimTodoResponse
        CompleteTodo(CompleteTodoRequest [operation_id]) -> CompleteTodoResponse
        ChangeTodo(ChangeTodoRequest [operation_id]) -> ChangeTodoResponse
        RollBackTodo(RollBackTodoRequest [operation_id]) -> RollBackTodoResponse
        AnswerGate(AnswerGateRequest [operation_id]) -> AnswerGateResponse
        ObserveMonitor(ObserveMonitorRequest [operation_id]) -> ObserveMonitorResponse
        RaiseSignal(RaiseSignalRequest [operation_id]) -> RaiseSignalResponse
        CheckSources(CheckSourcesRequest [operation_id]) -> CheckSourcesResponse
        RefuteSource(RefuteSourceRequest [operation_id]) -> RefuteSourceResponse
    }
    LeaseService {
        AcquireLease(AcquireLeaseRequest [operation_id]) -> AcquireLeaseResponse
        RenewLease(RenewLeaseRequest) -> RenewLeaseResponse
        ReleaseLease(ReleaseLeaseRequest [operation_id]) -> ReleaseLeaseResponse
        TransferLease(TransferLeaseRequest [operation_id]) -> TransferLeaseResponse
        RevokeLease(RevokeLeaseRequest [operation_id]) -> RevokeLeaseResponse
        ListLeases(ListLeasesRequest) -> ListLeasesResponse
    }
    TurnService {
        Decide(DecideRequest) -> DecideResponse
        BeginTurn(BeginTurnRequest [operation_id]) -> BeginTurnResponse
        RecordResult(RecordResultRequest [operation_id]) -> RecordResultResponse
        ResumeTurn(ResumeTurnRequest [operation_id]) -> ResumeTurnResponse
        // The turn's id serves as its operation id.
        SettleTurn(SettleTurnRequest) -> SettleTurnResponse
        GetTurn(GetTurnRequest) -> GetTurnResponse
        PrepareEffect(PrepareEffectRequest [operation_id]) -> PrepareEffectResponse
        ResolveEffect(ResolveEffectRequest [operation_id]) -> ResolveEffectResponse
        GetEffect(GetEffectRequest) -> GetEffectResponse
    }
    SchedulerService {
        GetHint(GetHintRequest) -> GetHintResponse
        AcknowledgeHint(AcknowledgeHintRequest [operation_id]) -> AcknowledgeHintResponse
        FailHint(FailHintRequest [operation_id]) -> FailHintResponse
        ClaimNotice(ClaimNoticeRequest [operation_id]) -> ClaimNoticeResponse
    }
    DirectoryService {
        ListPeers(ListPeersRequest) -> ListPeersResponse
        WaitForPeer(WaitForPeerRequest) -> WaitForPeerResponse
        TailPeer(TailPeerRequest) -> TailPeerResponse
        ListAttention(ListAttentionRequest) -> ListAttentionResponse
    }
    RequestService {
        SendRequest(SendRequestRequest [operation_id]) -> SendRequestResponse
        GetRequest(GetRequestRequest) -> GetRequestResponse
        ListRequests(ListRequestsRequest) -> ListRequestsResponse
        ReadRequest(ReadRequestRequest [operation_id]) -> ReadRequestResponse
        AnswerRequest(AnswerRequestRequest [operation_id]) -> AnswerRequestResponse
        ReviseRequest(ReviseRequestRequest [operation_id]) -> ReviseRequestResponse
        CancelRequest(CancelRequestRequest [operation_id]) -> CancelRequestResponse
    }
    VisionService {
        GetVision(GetVisionRequest) -> GetVisionResponse
        SetVision(SetVisionRequest [operation_id]) -> SetVisionResponse
        ProposeDream(ProposeDreamRequest [operation_id]) -> ProposeDreamResponse
        AnswerDream(AnswerDreamRequest [operation_id]) -> AnswerDreamResponse
        ReadEvidence(ReadEvidenceRequest) -> ReadEvidenceResponse
        GetRoute(GetRouteRequest) -> GetRouteResponse
        VerifyAcceptance(VerifyAcceptanceRequest [operation_id]) -> VerifyAcceptanceResponse
        DismissObligation(DismissObligationRequest [operation_id]) -> DismissObligationResponse
    }
    AmendmentService {
        FreezeIntent(FreezeIntentRequest [operation_id]) -> FreezeIntentResponse
        GetAlignment(GetAlignmentRequest) -> GetAlignmentResponse
        ProposeAmendment(ProposeAmendmentRequest [operation_id]) -> ProposeAmendmentResponse
        VerifyAmendment(VerifyAmendmentRequest [operation_id]) -> VerifyAmendmentResponse
        ReserveAmendment(ReserveAmendmentRequest [operation_id]) -> ReserveAmendmentResponse
        CommitAmendment(CommitAmendmentRequest [operation_id]) -> CommitAmendmentResponse
        AbortAmendment(AbortAmendmentRequest [operation_id]) -> AbortAmendmentResponse
        AdoptIntent(AdoptIntentRequest [operation_id]) -> AdoptIntentResponse
        GetAmendment(GetAmendmentRequest) -> GetAmendmentResponse
        ListAmendments(ListAmendmentsRequest) -> ListAmendmentsResponse
        BindSession(BindSessionRequest [operation_id]) -> BindSessionResponse
        ResolveSession(ResolveSessionRequest) -> ResolveSessionResponse
    }
    AdminService {
        GetDaemon(GetDaemonRequest) -> GetDaemonResponse
        StopDaemon(StopDaemonRequest) -> StopDaemonResponse
        IssueToken(IssueTokenRequest [operation_id]) -> IssueTokenResponse
        RevokeToken(RevokeTokenRequest [operation_id]) -> RevokeTokenResponse
        ListTokens(ListTokensRequest) -> ListTokensResponse
    }
}

macro_rules! paged {
    ($($request:ident -> $items:ident: $item:ident)*) => {$(
        impl Paged for $request {
            type Item = $item;

            fn page(&mut self) -> &mut Option<Page> {
                &mut self.page
            }

            fn split(response: Self::Response) -> (Vec<$item>, String) {
                (response.$items, response.next_page_token)
            }
        }
    )*};
}

paged! {
    ListGoalsRequest -> goals: Goal
    ListAgentsRequest -> agents: AgentStatus
    ListTodosRequest -> todos: Todo
    ListLeasesRequest -> leases: Lease
    ListPeersRequest -> peers: Peer
    ListTokensRequest -> tokens: Token
    ListRequestsRequest -> requests: PeerRequest
    ListAmendmentsRequest -> amendments: AmendmentStatus
    DecideRequest -> explanations: Explanation
}

impl Watched for WatchLogRequest {
    type Response = WatchLogResponse;
    const PATH: &'static str = "/rota.v1.GoalService/WatchLog";

    fn advance(&mut self, response: &WatchLogResponse) {
        self.after = response.cursor.or(self.after);
    }
}

impl Watched for WatchHintsRequest {
    type Response = WatchHintsResponse;
    const PATH: &'static str = "/rota.v1.SchedulerService/WatchHints";
}

impl Watched for WatchAttentionRequest {
    type Response = WatchAttentionResponse;
    const PATH: &'static str = "/rota.v1.SchedulerService/WatchAttention";
}

impl Watched for WatchPeersRequest {
    type Response = WatchPeersResponse;
    const PATH: &'static str = "/rota.v1.DirectoryService/WatchPeers";
}

pub(super) const REPORT_PRESENCE_PATH: &str = "/rota.v1.DirectoryService/ReportPresence";
pub(super) const SERVE_TURNS_PATH: &str = "/rota.v1.TurnService/ServeTurns";
