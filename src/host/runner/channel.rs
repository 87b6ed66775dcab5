//! The two ways to settle a turn, made to look alike.

use std::future;

use super::Runner;
use crate::client::{Error, TurnStream};
use crate::proto::serve_turns_request::Settle;
use crate::proto::{Reason, Refusal, ServeTurnsResponse, SettleTurnRequest};

pub(super) enum Channel<'a> {
    Stream(&'a mut TurnStream),
    Calls,
}

impl Channel<'_> {
    /// Waits for the daemon to move on from the open turn, which only a stream reports.
    pub async fn moved_on(&mut self) -> Result<ServeTurnsResponse, Error> {
        match self {
            Self::Stream(stream) => stream.next().await,
            Self::Calls => future::pending().await,
        }
    }

    pub async fn settle(&mut self, runner: &Runner, settle: Settle) -> Result<ServeTurnsResponse, Error> {
        if let Self::Stream(stream) = self {
            stream.settle(settle);
            return stream.next().await;
        }
        let Settle { turn, epoch, result, attestation, last: _ } = settle;
        let (goal, agent) = (runner.settings.goal.clone(), runner.settings.agent.clone());
        let request = SettleTurnRequest { goal, agent, turn, epoch, result, attestation, ..Default::default() };
        match runner.client.call(request).await {
            Ok(response) => Ok(ServeTurnsResponse { settlement: response.settlement, ..Default::default() }),
            Err(error) if error.reason == Reason::Unauthenticated => Err(error),
            Err(Error { reason, message, .. }) => {
                let refusal = Some(Refusal { reason: reason.into(), message });
                Ok(ServeTurnsResponse { refusal, ..Default::default() })
            }
        }
    }
}
