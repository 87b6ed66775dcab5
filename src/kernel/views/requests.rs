//! Requests, for those who sent or received them.

use super::Asking;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, input, request};
use crate::proto::*;

pub fn get(Asking { state, caller, .. }: Asking, asked: &GetRequestRequest) -> Decided<GetRequestResponse> {
    let request = state.request(&asked.request)?;
    if !caller.covers(state, &request.sender) && !caller.covers(state, &request.receiver) {
        refuse!(Forbidden, "only its sender, its receiver and the owner may read a request");
    }
    Ok(GetRequestResponse { request: Some(PeerRequest { brief: state.brief(&request)?, ..request.shown() }) })
}

pub fn list(Asking { state, caller, .. }: Asking, asked: &ListRequestsRequest) -> Decided<ListRequestsResponse> {
    let whose = caller.speaking(state, &asked.agent)?;
    let mut requests: Vec<&PeerRequest> = match (whose.actor().agent, asked.sent) {
        (sender, true) => state
            .index
            .outbox
            .of(sender)
            .filter_map(|id| state.get::<PeerRequest>(id))
            .map(|request| &**request)
            .collect(),
        ("", false) => state.index.inbox.values().map(|request| &**request).collect(),
        (receiver, false) => request::inbox(state, receiver).collect(),
    };
    requests.sort_unstable_by_key(|request| request.sequence);
    let by_age = requests.into_iter().map(|request| (format!("{:020}", request.sequence), request));
    let (page, next_page_token) = input::page_of(by_age, &asked.page)?;
    let requests = page.into_iter().map(|request| request.clone().shown()).collect();
    Ok(ListRequestsResponse { requests, next_page_token, cursor: Some(state.cursor()) })
}
