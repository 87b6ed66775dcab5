//! Pairs each request that carries an operation id with the response that carries its receipt.

use super::*;

pub trait Mutation: prost::Message + prost::Name + Clone + Default + 'static {
    type Response: prost::Message + Clone + Default + 'static;

    fn operation_id(&self) -> &str;

    fn operation_id_mut(&mut self) -> &mut String;

    fn set_receipt(response: &mut Self::Response, receipt: Receipt);
}

macro_rules! mutations {
    ($($request:ident -> $response:ident)*) => {$(
        impl Mutation for $request {
            type Response = $response;

            fn operation_id(&self) -> &str {
                &self.operation_id
            }

            fn operation_id_mut(&mut self) -> &mut String {
                &mut self.operation_id
            }

            fn set_receipt(response: &mut $response, receipt: Receipt) {
                response.receipt = Some(receipt);
            }
        }
    )*};
}

mutations! {
    ApplyPlanRequest -> ApplyPlanResponse
    UpdateGoalRequest -> UpdateGoalResponse
    DeleteGoalRequest -> DeleteGoalResponse
    AddAgentRequest -> AddAgentResponse
    RemoveAgentRequest -> RemoveAgentResponse
    AddTodosRequest -> AddTodosResponse
    EditTodoRequest -> EditTodoResponse
    ClaimTodoRequest -> ClaimTodoResponse
    CompleteTodoRequest -> CompleteTodoResponse
    ChangeTodoRequest -> ChangeTodoResponse
    RollBackTodoRequest -> RollBackTodoResponse
    AnswerGateRequest -> AnswerGateResponse
    ObserveMonitorRequest -> ObserveMonitorResponse
    RaiseSignalRequest -> RaiseSignalResponse
    AcquireLeaseRequest -> AcquireLeaseResponse
    ReleaseLeaseRequest -> ReleaseLeaseResponse
    TransferLeaseRequest -> TransferLeaseResponse
    RevokeLeaseRequest -> RevokeLeaseResponse
    BeginTurnRequest -> BeginTurnResponse
    RecordResultRequest -> RecordResultResponse
    ResumeTurnRequest -> ResumeTurnResponse
    SettleTurnRequest -> SettleTurnResponse
    PrepareEffectRequest -> PrepareEffectResponse
    ResolveEffectRequest -> ResolveEffectResponse
    AcknowledgeHintRequest -> AcknowledgeHintResponse
    FailHintRequest -> FailHintResponse
    ClaimNoticeRequest -> ClaimNoticeResponse
    SendRequestRequest -> SendRequestResponse
    ReadRequestRequest -> ReadRequestResponse
    AnswerRequestRequest -> AnswerRequestResponse
    ReviseRequestRequest -> ReviseRequestResponse
    CancelRequestRequest -> CancelRequestResponse
    SetVisionRequest -> SetVisionResponse
    ProposeDreamRequest -> ProposeDreamResponse
    AnswerDreamRequest -> AnswerDreamResponse
    VerifyAcceptanceRequest -> VerifyAcceptanceResponse
    DismissObligationRequest -> DismissObligationResponse
    FreezeIntentRequest -> FreezeIntentResponse
    ProposeAmendmentRequest -> ProposeAmendmentResponse
    VerifyAmendmentRequest -> VerifyAmendmentResponse
    ReserveAmendmentRequest -> ReserveAmendmentResponse
    CommitAmendmentRequest -> CommitAmendmentResponse
    AbortAmendmentRequest -> AbortAmendmentResponse
    AdoptIntentRequest -> AdoptIntentResponse
    BindSessionRequest -> BindSessionResponse
    CheckSourcesRequest -> CheckSourcesResponse
    RefuteSourceRequest -> RefuteSourceResponse
    IssueTokenRequest -> IssueTokenResponse
    RevokeTokenRequest -> RevokeTokenResponse
}
