//! Every request that only reads, with the access that it needs and the projection that answers it.

mod amendments;
pub mod attention;
mod branch;
pub(super) mod contract;
pub mod dashboard;
pub(super) mod decision;
mod guidance;
pub mod hints;
pub mod log;
pub mod peers;
mod requests;
pub(super) mod route;
mod status;
pub mod todos;
mod turns;
pub(super) mod visions;

use std::sync::Arc;

pub use status::goal_for;

use super::{Access, Caller, Decided, State};
use crate::proto::*;

/// Who reads, and when.
#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub state: &'a State,
    pub caller: &'a Caller,
    pub now: Timestamp,
}

pub trait Query: Send + Sync + 'static {
    type Response: Send + 'static;
    const ACCESS: Access;

    fn goal(&self) -> &str;

    fn answer(&self, asking: Asking) -> Decided<Self::Response>;
}

macro_rules! queries {
    ($($request:ident -> $response:ty: $access:ident, $project:path;)*) => {$(
        impl Query for $request {
            type Response = $response;
            const ACCESS: Access = Access::$access;

            fn goal(&self) -> &str {
                &self.goal
            }

            fn answer(&self, asking: Asking) -> Decided<$response> {
                asking.caller.check_current(asking.state, &self.goal)?;
                $project(asking, self)
            }
        }
    )*};
}

queries! {
    GetStatusRequest -> GetStatusResponse: Read, status::status;
    ListAgentsRequest -> ListAgentsResponse: Read, status::agents;
    ListLeasesRequest -> ListLeasesResponse: Read, status::leases;
    GetTodoRequest -> GetTodoResponse: Read, todos::get;
    ListTodosRequest -> todos::Listing: Read, todos::list;
    DecideRequest -> DecideResponse: Read, decision::decide;
    GetTurnRequest -> GetTurnResponse: Read, turns::turn;
    GetEffectRequest -> GetEffectResponse: Read, turns::effect;
    GetBranchRequest -> GetBranchResponse: Act, branch::get;
    GetRequestRequest -> GetRequestResponse: Act, requests::get;
    ListRequestsRequest -> ListRequestsResponse: Act, requests::list;
    GetVisionRequest -> GetVisionResponse: Read, visions::get;
    ReadEvidenceRequest -> ReadEvidenceResponse: Read, visions::evidence;
    GetRouteRequest -> GetRouteResponse: Read, route::get;
    GetAlignmentRequest -> GetAlignmentResponse: Read, amendments::alignment;
    GetAmendmentRequest -> GetAmendmentResponse: Read, amendments::get;
    ListAmendmentsRequest -> ListAmendmentsResponse: Read, amendments::list;
    ResolveSessionRequest -> ResolveSessionResponse: Act, amendments::resolve_session;
    GetSpendingRequest -> GetSpendingResponse: Read, dashboard::spending;
    GetHintRequest -> GetHintResponse: ReadHints, hints::get;
    WatchHintsRequest -> hints::Hints: ReadHints, hints::all;
    WatchAttentionRequest -> attention::Needs: ReadHints, attention::watch;
    WatchPeersRequest -> u64: Read, peers::watch;
    TailPeerRequest -> (Arc<Agent>, u32): Act, peers::provider::tail;
}
