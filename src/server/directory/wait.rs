//! WaitForPeer: looks again whenever the peer's presence or its records move.

use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, sleep_until};

use crate::engine::Pace;
use crate::kernel::peers::Wait;
use crate::kernel::{Access, Asking, Caller};
use crate::proto::{WaitForPeerRequest, WaitForPeerResponse, WaitOutcome};
use crate::server::auth::Bearer;
use crate::server::{Answer, Api};

impl Api {
    pub async fn wait_for_peer(&self, bearer: Bearer, request: WaitForPeerRequest) -> Answer<WaitForPeerResponse> {
        let (caller, _active) = (bearer.caller.clone(), self.activity.note_stream());
        caller.check(Access::Read, &request.goal)?;
        tokio::select! {
            answer = self.wait(&caller, &request) => answer,
            refusal = bearer.revoked() => Err(refusal),
            refusal = self.stopped() => Err(refusal),
        }
    }

    async fn wait(&self, caller: &Caller, request: &WaitForPeerRequest) -> Answer<WaitForPeerResponse> {
        let (goal, began) = (self.engine.goal(&request.goal), Instant::now());
        let begin = |asking: Asking| {
            let wait = Wait::begin(asking, request, &self.directories.reports(&request.goal))?;
            let board = self.directories.board(&request.goal, asking.state);
            Ok((board.follow(&wait.agent), wait, board))
        };
        let ((mut reports, mut changes), mut wait, board) = goal.read(caller, begin).await?;
        let deadline = began + wait.timeout.into();
        let outcome = loop {
            let look = |asking: Asking| Ok((wait.look(asking, &reports)?, wait.stirred_after(asking.state)));
            let ((later, outcome), stirred) = goal.read(caller, look).await?;
            if let Some(outcome) = outcome {
                break outcome;
            }
            wait = later;
            tokio::select! {
                biased;
                () = sleep_until(deadline) => break WaitOutcome::TimedOut,
                change = changes.recv() => match change {
                    Ok(changed) => reports = changed,
                    // The next change says more. The channel closes only once the agent is gone, which a look finds.
                    Err(RecvError::Lagged(_) | RecvError::Closed) => {}
                },
                woken = goal.when(Pace::Lazy, stirred) => woken?,
            }
        };
        goal.read(caller, |asking| Ok(wait.answer(asking, outcome, board.reports(&wait.agent)))).await
    }
}
