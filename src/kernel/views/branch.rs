//! The goal's branch, as hosts and readers see it.

use super::Asking;
use crate::kernel::Decided;
use crate::kernel::landing::{branch, health};
use crate::proto::*;

pub fn get(asking: Asking, _: &GetBranchRequest) -> Decided<GetBranchResponse> {
    let state = asking.state;
    let goal = state.goal();
    Ok(GetBranchResponse {
        branch: present(asking),
        incarnation: goal.incarnation,
        setup: goal.setup.clone(),
        caches: goal.caches.clone(),
        check: state.check_named(&goal.check).cloned(),
        check_timeout: Some(state.settings().check_timeout),
        base_check_due: health::is_base_check_due(state),
    })
}

pub fn present(Asking { state, caller, .. }: Asking) -> Option<Branch> {
    let mut branch = branch::named(state)?;
    if !caller.sees_host_details() {
        branch.path.clear();
        branch.health = None;
    }
    Some(branch)
}
