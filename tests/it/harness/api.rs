//! The typed client without `async`, for tests of the rules. Every call is about the goal [`GOAL`].

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, MethodDescriptor};
use rota::client::{Client, Error, Target, TurnStream, Unary, Watched, Watcher};
use rota::data_dir::DataDir;
use rota::proto::serve_turns_request::Open;
use rota::proto::*;
use tokio::runtime::{Builder, Runtime};

use super::{PATIENCE, wait_for};

pub const GOAL: &str = "g";

/// A message in which each given field is converted with `into`, and the others are left unset.
macro_rules! msg {
    ($name:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        #[allow(clippy::needless_update, clippy::useless_conversion)]
        let message = $name { $($field: msg!(@ $($value,)? $field).into(),)* ..Default::default() };
        message
    }};
    (@ $value:expr $(, $field:ident)?) => { $value };
}

/// As [`msg`], for a request about [`GOAL`].
macro_rules! req {
    ($name:ident { $($fields:tt)* }) => { msg!($name { goal: $crate::harness::api::GOAL, $($fields)* }) };
}

pub(crate) use {msg, req};

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

#[track_caller]
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(async { tokio::time::timeout(PATIENCE, future).await }).expect("the daemon never answered")
}

/// The bearer of one token.
pub struct Api {
    pub client: Client,
    pub token: Option<String>,
    data: DataDir,
}

impl Api {
    /// With no token, the owner.
    pub fn new(data: DataDir, token: Option<String>) -> Self {
        Self { client: Client::new(Target::Local { dir: data.clone(), token: token.clone() }), token, data }
    }

    #[track_caller]
    pub fn issue(&self, request: IssueTokenRequest) -> Self {
        self.bearing(&self.ok(request).secret)
    }

    pub fn bearing(&self, token: &str) -> Self {
        Self::new(self.data.clone(), Some(token.to_owned()))
    }

    #[track_caller]
    pub fn host(&self, agent: &str) -> Self {
        self.issue(req!(IssueTokenRequest { role: Role::Host, agents: [agent.to_owned()] }))
    }

    #[track_caller]
    pub fn agent(&self, agent: &str) -> Self {
        self.issue(req!(IssueTokenRequest { role: Role::Agent, agents: [agent.to_owned()] }))
    }

    #[track_caller]
    pub fn call<R: Unary>(&self, request: R) -> Result<R::Response, Error> {
        block_on(self.client.call(request))
    }

    #[track_caller]
    pub fn ok<R: Unary>(&self, request: R) -> R::Response {
        self.call(request).unwrap()
    }

    /// Also asserts that the goal did not change, so no deadline may be near.
    #[track_caller]
    pub fn refused<R: Unary>(&self, reason: Reason, request: R) -> Error {
        let owner = Self::new(self.data.clone(), None);
        let position = || owner.call(req!(GetStatusRequest {})).ok().map(|status| status.cursor);
        let before = position();
        let Err(error) = self.call(request) else { panic!("{} was not refused as {reason:?}", R::PATH) };
        assert_eq!(error.reason, reason, "{error}");
        assert_eq!(position(), before, "a refused call changed the goal");
        error
    }

    pub fn watch<R: Watched>(&self, request: R) -> Watching<R> {
        Watching(self.client.watch(request))
    }

    pub fn serve(&self, session: &str) -> Serving {
        Serving(self.client.serve_turns(req!(Open { session })))
    }

    #[track_caller]
    pub fn status(&self) -> GetStatusResponse {
        self.ok(req!(GetStatusRequest {}))
    }

    #[track_caller]
    pub fn position(&self) -> u64 {
        self.status().cursor.unwrap().position
    }

    #[track_caller]
    pub fn spent(&self) -> Tally {
        self.status().spend.unwrap().lifetime.unwrap()
    }

    #[track_caller]
    pub fn todo(&self, todo: &str) -> Todo {
        self.ok(req!(GetTodoRequest { todo })).todo.unwrap()
    }

    #[track_caller]
    pub fn standing(&self, todo: &str) -> Standing {
        self.todo(todo).standing()
    }

    #[track_caller]
    pub fn turn(&self, contract: &Contract) -> Turn {
        self.ok(req!(GetTurnRequest { turn: &contract.turn })).turn.unwrap()
    }

    #[track_caller]
    pub fn decide(&self) -> Decision {
        self.ok(req!(DecideRequest {})).decision.unwrap()
    }

    #[track_caller]
    pub fn hint(&self) -> Hint {
        self.ok(req!(GetHintRequest {})).hint.unwrap()
    }

    #[track_caller]
    pub fn acquire(&self, todo: &str) -> Fence {
        self.ok(req!(AcquireLeaseRequest { todo })).lease.unwrap().fence.unwrap()
    }

    #[track_caller]
    pub fn begin(&self) -> Contract {
        let response = self.ok(req!(BeginTurnRequest {}));
        let Some(contract) = response.contract else { panic!("no turn began: {:?}", response.idle) };
        contract
    }

    #[track_caller]
    pub fn begin_when_ready(&self) -> Contract {
        wait_for(|| self.ok(req!(BeginTurnRequest {})).contract)
    }

    /// Asserts that no turn begins, and that asking writes nothing.
    #[track_caller]
    pub fn idle(&self) -> Decision {
        let (before, response) = (self.position(), self.ok(req!(BeginTurnRequest {})));
        assert_eq!((response.contract, self.position()), (None, before));
        response.idle.unwrap()
    }

    #[track_caller]
    pub fn settle(&self, contract: &Contract, result: TurnResult) -> Settlement {
        self.ok(req!(SettleTurnRequest { turn: &contract.turn, result })).settlement.unwrap()
    }

    #[track_caller]
    pub fn attest(&self, contract: &Contract, result: TurnResult, attestation: Attestation) -> Settlement {
        self.ok(req!(SettleTurnRequest { turn: &contract.turn, result, attestation })).settlement.unwrap()
    }

    /// A whole turn, which must be on `todo`.
    #[track_caller]
    pub fn work(&self, todo: &str, result: TurnResult) -> Settlement {
        let contract = self.begin();
        assert_eq!(contract.todo, todo);
        self.settle(&contract, result)
    }
}

pub struct Watching<R: Watched>(Watcher<R>);

impl<R: Watched> Watching<R> {
    #[track_caller]
    pub fn next(&mut self) -> Result<R::Response, Error> {
        block_on(self.0.next())
    }

    /// Skips messages until `pick` finds something in one.
    #[track_caller]
    pub fn until<T>(&mut self, mut pick: impl FnMut(R::Response) -> Option<T>) -> T {
        wait_for(|| pick(self.next().unwrap()))
    }
}

pub struct Serving(pub TurnStream);

impl Serving {
    #[track_caller]
    pub fn next(&mut self) -> Result<ServeTurnsResponse, Error> {
        block_on(self.0.next())
    }

    /// Skips news that brings no contract.
    #[track_caller]
    pub fn contract(&mut self) -> Contract {
        wait_for(|| self.next().unwrap().contract)
    }

    #[track_caller]
    pub fn settle(&mut self, contract: &Contract, result: TurnResult) -> ServeTurnsResponse {
        use serve_turns_request::Settle;
        self.0.settle(msg!(Settle { turn: &contract.turn, epoch: contract.fence.as_ref().unwrap().epoch, result }));
        self.next().unwrap()
    }
}

pub fn methods() -> Vec<MethodDescriptor> {
    let pool = DescriptorPool::decode(DESCRIPTORS).unwrap();
    pool.services().flat_map(|service| service.methods().collect::<Vec<_>>()).collect()
}

pub fn observe(result_hash: &str, material: bool) -> ObserveMonitorRequest {
    req!(ObserveMonitorRequest { monitor: "ci", observation: msg!(Observation { result_hash, material }) })
}
