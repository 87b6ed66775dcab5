//! Which requests are paged, and how each stream is resumed.

use crate::proto::*;

/// A request for a list.
pub trait Paged: Unary {
    type Item;

    fn page(&mut self) -> &mut Option<Page>;

    /// The items, and the next page's token.
    fn split(response: Self::Response) -> (Vec<Self::Item>, String);
}

/// A request with a stream of responses.
pub trait Watched: Rpc {
    /// Becomes the request that goes on after `response`. Streams that start with a snapshot need no change.
    fn advance(&mut self, _response: &Self::Response) {}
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
    ListAttentionRequest -> attention: Attention
    ListGoalSummariesRequest -> goals: GoalSummary
    ListTeamRequest -> members: Member
    ListTokensRequest -> tokens: Token
    ListRequestsRequest -> requests: PeerRequest
    ListAmendmentsRequest -> amendments: AmendmentStatus
    DecideRequest -> explanations: Explanation
}

impl Watched for WatchLogRequest {
    fn advance(&mut self, response: &WatchLogResponse) {
        self.after = response.cursor.or(self.after);
    }
}

impl Watched for WatchHintsRequest {}

impl Watched for WatchAttentionRequest {}

impl Watched for WatchPeersRequest {}
