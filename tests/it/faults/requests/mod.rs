//! Random requests to every RPC, found through the descriptors so that a new one needs no row here.

mod generate;
mod stories;

use std::collections::BTreeSet;

use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use rota::client::Error;

use self::generate::Generator;
use self::stories::{STORIES, Story};
use super::raw::{Raw, framed};
use super::*;

const SHORT_WAIT: std::time::Duration = std::time::Duration::from_millis(30);
const REPAIRS: usize = 5;
/// Many clients drop a call whose headers pass this.
const HEADER_BYTES: usize = 8 << 10;

const WORK: &str = "
    checks.tests = 'true'
    todo = [{ title = 'a' }, { title = 'b', check = 'tests' }, { title = 'c', after = ['a'] }, { title = 'd' },
            { title = 'e', writes = ['src'] }, { title = 'f', needs = ['prod:action:x'] },
            { title = 'later', resume_when.delay = '1h' }]
    gate = [{ id = 'gate', question = 'Go?', scope = 'prod:action:x' }]
    monitor = [{ id = 'monitor', title = 'Watch', cadence = '1h', max_unchanged = 9 }]";
const OPEN_ENDED: &str = "acceptance = [{ id = 'green', text = 'It passes.', check = 'tests' }]";

struct Run {
    team: Team<Daemon>,
    /// The owner is there several times, since it gets furthest.
    callers: Vec<Raw>,
    generator: Generator,
    accepted: BTreeSet<String>,
}

impl Run {
    fn start(seed: u64) -> Self {
        let team = Team::start(&format!("{WORK}\n{}", if seed.is_multiple_of(2) { OPEN_ENDED } else { "" }));
        let (owner, reader) = (team.daemon.owner_token(), team.issue(req!(IssueTokenRequest { role: Role::Reader })));
        let others = [team.host("alice"), team.agent("bob"), reader].map(|api| api.token.unwrap());
        let tokens = [&owner, &owner, &owner].into_iter().chain(&others);
        let callers = tokens.map(|token| Raw::connect(&team.daemon, token)).collect();
        Self { team, callers, generator: Generator::new(seed), accepted: BTreeSet::new() }
    }

    fn try_one(&mut self, method: &MethodDescriptor) {
        let generator = &mut self.generator;
        (generator.oddness, generator.fullness) =
            (generator.pick(&[0.0, 0.05, 0.2, 0.5]), generator.pick(&[0.05, 0.2, 0.6]));
        let (caller, mut request) = (generator.rng.usize(..self.callers.len()), generator.message(&method.input(), 0));
        if generator.rng.u8(..16) > 0 {
            address(&mut request);
        }
        for _ in 0..REPAIRS {
            let Err(error) = self.send(caller, method, &request) else { return };
            if error.violations.is_empty() {
                return;
            }
            error.violations.iter().for_each(|bad| self.generator.repair(&mut request, &bad.field));
        }
    }

    fn tell(&mut self, story: Story, methods: &[MethodDescriptor]) {
        for (name, json) in story {
            let method = methods.iter().find(|method| method.name() == *name).unwrap();
            let json: serde_json::Value = serde_json::from_str(json).unwrap();
            let mut good = DynamicMessage::deserialize(method.input(), json).unwrap();
            self.generator.complete(&mut good);
            (self.generator.oddness, self.generator.fullness) = (0.6, 0.3);
            // The last try is as written, so that the story goes on.
            for changes in [2, 1, 1, 0] {
                let mut request = good.clone();
                address(&mut request);
                (0..changes).for_each(|_| self.generator.vary(&mut request));
                if self.send(0, method, &request).is_ok() {
                    break;
                }
            }
        }
    }

    /// A stream gets further messages of any kind, and some requests are spoilt on the wire.
    fn bytes_of(&mut self, method: &MethodDescriptor, request: &DynamicMessage) -> Vec<u8> {
        let (generator, mut bytes) = (&mut self.generator, request.encode_to_vec());
        if !bytes.is_empty() && generator.rng.u8(..32) == 0 {
            let at = generator.rng.usize(..bytes.len());
            bytes[at] = generator.rng.u8(..);
        }
        let more = if method.is_client_streaming() { generator.rng.usize(..3) } else { 0 };
        let more = (0..more).flat_map(|_| framed(&generator.message(&method.input(), 0).encode_to_vec()));
        framed(&bytes).into_iter().chain(more).collect()
    }

    fn send(&mut self, caller: usize, method: &MethodDescriptor, request: &DynamicMessage) -> Result<(), Error> {
        let (bytes, before) = (self.bytes_of(method, request), self.cursor());
        let call = |run: &Self| run.callers[caller].open(&path_of(method), bytes.clone(), true);
        let what = || format!("{} b\"{:.3000}\"", method.name(), bytes.escape_ascii().to_string());
        let mut first = call(self);
        // It may rightly wait for an hour. A panic would still show in the daemon's log.
        if method.name() == "WaitForPeer" && !first.begins_within(SHORT_WAIT) {
            return Ok(());
        }
        let answer = first.next();
        // A two-way stream has dealt with all that it was sent once it has ended.
        let end = if method.is_client_streaming() && answer.is_ok() { drain(&mut first) } else { None };
        for status in answer.as_ref().err().into_iter().chain(&end) {
            let mut headers = Default::default();
            status.add_header(&mut headers).unwrap();
            let header_bytes: usize = headers.values().map(|value| value.len()).sum();
            assert!(header_bytes < HEADER_BYTES, "a status of {header_bytes} bytes for {}", what());
            let error = Error::from(status.clone());
            let is_explained = !matches!(error.reason, Reason::Unspecified | Reason::Unavailable);
            assert!(is_explained, "{error:?} for {}\n{}", what(), self.team.daemon.process.stderr());
        }
        let response = match answer {
            Ok(response) => response.unwrap_or_default(),
            Err(status) => {
                assert!(self.only_time_wrote_after(before), "a refusal changed the goal: {}", what());
                return Err(status.into());
            }
        };
        let decoded = DynamicMessage::decode(method.output(), &*response).unwrap();
        serde_json::to_string(&decoded)
            .unwrap_or_else(|error| panic!("no JSON, {error}, for the answer to {}", what()));
        if decoded.has_field_by_name("receipt") && request.has_field_by_name("operation_id") {
            let again = call(self).next();
            // A caller who has removed itself may not ask again.
            let is_same = again.as_ref().map_or_else(
                |status| status.code() == tonic::Code::PermissionDenied,
                |again| again.as_ref() == Some(&response),
            );
            assert!(is_same, "a retry of {} gave {again:?}", what());
        }
        if method.parent_service().name() != "AdminService" {
            self.generator.hear(&decoded);
        }
        self.accepted.insert(method.name().to_owned());
        Ok(())
    }

    fn cursor(&self) -> Option<Cursor> {
        self.team.call(req!(ListLeasesRequest {})).ok()?.cursor
    }

    fn only_time_wrote_after(&self, after: Option<Cursor>) -> bool {
        self.cursor() == after
            || self.team.ok(req!(ReadLogRequest { after })).entries.iter().all(|entry| entry.actor == "rota")
    }

    /// Whatever was accepted can be stored, loaded and shown.
    fn finish(mut self) -> BTreeSet<String> {
        let (before, stderr) = (self.team.call(req!(ListTodosRequest {})).ok(), self.team.daemon.process.stderr());
        assert!(!stderr.contains("panicked"), "{stderr}");
        self.team.daemon.restart();
        if let Some(before) = before {
            let after = self.team.ok(req!(ListTodosRequest {}));
            assert!(after.cursor != before.cursor || after == before, "a restart changed the todos");
            for command in ["status", "report", "log", "todo list", "--json status", "--json log"] {
                let shown = self.team.daemon.rota(&format!("--goal {GOAL} {command}")).ok();
                assert!(!shown.contains(['\u{1b}', '\0']), "`rota {command}` printed a control character");
            }
        }
        self.accepted
    }
}

fn address(request: &mut DynamicMessage) {
    request.try_set_field_by_name("operation_id", Value::String(operation_id())).ok();
    request.try_set_field_by_name("goal", Value::String(GOAL.into())).ok();
}

fn drain(call: &mut raw::Call) -> Option<tonic::Status> {
    std::iter::from_fn(|| call.next().transpose()).find_map(Result::err)
}

#[test]
fn any_request_is_answered_or_refused_whole_with_a_reason() {
    let methods: Vec<_> = methods().into_iter().filter(|method| method.name() != "StopDaemon").collect();
    let mut accepted = BTreeSet::new();
    for seed in seeds(3) {
        println!("ROTA_SEED={seed}");
        let mut run = Run::start(seed);
        let (mut order, mut stories) = (methods.clone(), STORIES.to_vec());
        run.generator.rng.shuffle(&mut order);
        run.generator.rng.shuffle(&mut stories);
        for (story, some) in
            stories.into_iter().zip(order.chunks(order.len().div_ceil(STORIES.len())).chain(std::iter::repeat(&[][..])))
        {
            run.tell(story, &methods);
            some.iter().for_each(|method| run.try_one(method));
        }
        accepted.extend(run.finish());
    }
    let refused: Vec<_> = methods.iter().map(|method| method.name()).filter(|name| !accepted.contains(*name)).collect();
    println!("never accepted: {refused:?}");
    assert!(accepted.len() > methods.len() / 2, "the requests are too wild to reach the rules");
}
