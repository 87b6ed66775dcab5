//! One client is greedy or stalled. It meets a bound, and the others notice nothing.

use std::net::TcpStream;

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::MessageDescriptor;

use super::raw::{Call, Raw, framed, prefix};
use super::*;

const TODOS: &str = "todo = [{ title = 'a' }, { title = 'b' }]";
const CAPPED: &str = "prlimit --data=1073741824";

fn under(wrapper: &str) -> Team<Daemon> {
    Team::on(Daemon::under(wrapper, LISTEN), TODOS)
}

fn token_of(team: &Team<Daemon>, agent: &str) -> String {
    team.agent(agent).token.unwrap()
}

#[track_caller]
fn assert_peak_below(team: &Team<Daemon>, megabytes: u64) {
    let peak = status_of(team.daemon.process.pid(), "VmHWM") >> 10;
    assert!(peak < megabytes, "the daemon grew to {peak} MB");
}

#[track_caller]
fn assert_at_limit(error: rota::client::Error, limit: &str) {
    assert!(error.reason == Reason::Unavailable && error.message.contains(limit), "{error:?}");
}

/// Bob takes and renews a lease, and sends and gets large messages.
#[track_caller]
fn assert_others_are_served(team: &Team<Daemon>) {
    let bob = team.agent("bob");
    bob.ok(req!(RenewLeaseRequest { fence: bob.acquire("b") }));
    bob.ok(add("bobs", 4, 60_000));
    assert_eq!(bob.todo("bobs-0").body.len(), 60_000);
}

/// Its log entry takes 500 bytes for each.
fn long_titles(batch: u8, count: usize) -> AddTodosRequest {
    let todos: Vec<_> = (0..count).map(|number| msg!(TodoSpec { title: format!("{batch} {number:.<498}") })).collect();
    req!(AddTodosRequest { todos })
}

fn field(number: u32, value: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_key(number, WireType::LengthDelimited, &mut bytes);
    encode_varint(value.len() as u64, &mut bytes);
    [&bytes, value].concat()
}

/// A message with `count` empty messages in the first such list that it can hold.
fn crowded(message: &MessageDescriptor, count: usize) -> Option<Vec<u8>> {
    message.fields().find_map(|inner| match inner.kind().as_message()? {
        _ if inner.is_list() => Some(field(inner.number(), &[]).repeat(count)),
        nested => Some(field(inner.number(), &crowded(nested, count)?)),
    })
}

#[test]
fn a_request_past_a_limit_is_refused_before_it_takes_memory() {
    let team = under(CAPPED);
    let raw = Raw::connect(&team.daemon, &team.daemon.owner_token());
    for method in methods() {
        // The body never comes, so the length alone must decide.
        let error = raw.open(&path_of(&method), prefix(u32::MAX), false).refusal();
        assert_eq!(error.reason, Reason::LimitExceeded, "{}: {error}", method.name());
    }
    // Decoded, the first would take gigabytes.
    let sizes = [("AddTodos", 8_000_000), ("ServeTurns", 200_001), ("ApplyPlan", 200_001), ("SettleTurn", 200_001)];
    for (name, count) in sizes {
        let method = methods().into_iter().find(|method| method.name() == name).unwrap();
        let error = raw.open(&path_of(&method), framed(&crowded(&method.input(), count).unwrap()), true).refusal();
        assert!(error.reason == Reason::LimitExceeded && error.message.contains("200000 messages"), "{name}: {error}");
    }
    let nested = (0..5_000).fold(Vec::new(), |todo, _| field(16, &field(6, &todo)));
    assert_eq!(raw.open(AddTodosRequest::PATH, framed(&field(4, &nested)), true).refusal().reason, Reason::Invalid);
    assert_peak_below(&team, 200);
    assert_others_are_served(&team);
}

#[test]
fn messages_may_come_in_any_pieces_and_broken_ones_are_refused() {
    let team = under("");
    let raw = Raw::connect(&team.daemon, &team.daemon.owner_token());
    let request = framed(&req!(GetTodoRequest { todo: "a" }).encode_to_vec());
    let mut call = raw.open(GetTodoRequest::PATH, Vec::new(), false);
    for (at, byte) in request.iter().enumerate() {
        call.requests.send_data(vec![*byte].into(), at + 1 == request.len()).unwrap();
    }
    assert_eq!(call.reply::<GetTodoResponse>().todo.unwrap().id, "a");
    assert_eq!(call.next().unwrap(), None);

    let (twice, compressed) = (request.repeat(2), [&[1], &request[1..]].concat());
    for broken in (0..request.len()).map(|end| request[..end].to_vec()).chain([twice, compressed]) {
        assert_eq!(raw.open(GetTodoRequest::PATH, broken, true).refusal().reason, Reason::Invalid);
    }
}

#[test]
fn uploads_that_stall_use_up_only_their_own_tokens_memory() {
    let team = under(CAPPED);
    let raw = Raw::connect(&team.daemon, &token_of(&team, "alice"));
    let stall = |_| raw.open(AddTodosRequest::PATH, [prefix(16 << 20), vec![0; 100]].concat(), false);
    let stalled: Vec<_> = (0..500).map(stall).collect();
    let refused = wait_for(|| {
        raw.open(AddTodosRequest::PATH, prefix(1 << 20), true)
            .next()
            .err()
            .filter(|it| it.code() == tonic::Code::Unavailable)
    });
    assert_at_limit(refused.into(), "128 MiB");
    raw.send(&add("small", 1, 0)).reply::<AddTodosResponse>();
    assert_others_are_served(&team);

    drop(stalled);
    wait_until(|| raw.send(&add("large", 4, 60_000)).next().is_ok());
}

#[test]
fn replies_and_streams_that_nobody_reads_use_up_only_their_own_tokens_memory() {
    let team = under(CAPPED);
    team.ok(add("long", 1, 65_000));
    let deaf = Raw::with_window(&team.daemon, &token_of(&team, "alice"), 0);
    let mut unread: Vec<_> = (0..3_000).map(|_| deaf.send(&req!(GetTodoRequest { todo: "long-0" }))).collect();
    let mut refusals: Vec<_> = unread.iter_mut().filter_map(|call| call.accepted().err()).collect();
    assert!((900..1_000).contains(&refusals.len()), "{} were refused", refusals.len());
    assert_at_limit(refusals.remove(0).into(), "128 MiB");

    team.ok(long_titles(0, 100));
    assert_at_limit(deaf.send(&req!(WatchLogRequest {})).refusal(), "128 MiB");
    assert_peak_below(&team, 350);
    assert_others_are_served(&team);
}

#[test]
fn a_token_with_too_many_streams_is_refused_more_and_still_renews() {
    let team = under(CAPPED);
    let fence = team.agent("alice").acquire("a");
    let raw = Raw::connect(&team.daemon, &token_of(&team, "alice"));
    let mut idle: Vec<_> = (0..4_096).map(|_| raw.open(ServeTurnsRequest::PATH, Vec::new(), false)).collect();
    idle.iter_mut().for_each(|call| call.accepted().unwrap());
    assert_at_limit(raw.send(&req!(WatchLogRequest {})).refusal(), "4096 open calls");
    assert_at_limit(raw.send(&req!(GetStatusRequest {})).refusal(), "4096 open calls");
    assert_eq!(raw.send_json(&req!(GetStatusRequest {})).http_status(), 503);
    let renewal = req!(RenewLeaseRequest { fence });
    raw.send(&renewal).reply::<RenewLeaseResponse>();
    assert_eq!(raw.send_json(&renewal).http_status(), 200);
    assert_others_are_served(&team);

    idle.pop();
    wait_until(|| raw.send(&req!(GetStatusRequest {})).next().is_ok());
}

#[test]
fn waits_for_a_peer_hold_up_no_other_call_as_grpc_or_as_json() {
    let team = under("");
    let raw = Raw::connect(&team.daemon, &token_of(&team, "alice"));
    let (until, timeout) = ([PresenceState::Working as i32], Duration::from_hours(1));
    let wait = req!(WaitForPeerRequest { agent: "bob", until, timeout });
    // Of each kind, more than a token may have being answered.
    let mut waits: Vec<_> = (0..300).flat_map(|_| [raw.send(&wait), raw.send_json(&wait)]).collect();
    assert!(raw.send(&req!(GetStatusRequest {})).begins_within(crate::harness::PATIENCE));
    assert!(!waits.iter_mut().any(|wait| wait.begins_within(std::time::Duration::ZERO)));
}

#[test]
fn callers_with_no_token_get_few_and_small_calls() {
    let team = under(CAPPED);
    let (raw, path) = (Raw::connect(&team.daemon, ""), "/grpc.health.v1.Health/Watch");
    assert!(raw.open(path, prefix(1 << 20), false).refusal().message.contains("4096 bytes"));
    let watch = |raw: &Raw| {
        let mut call = raw.open(path, framed(&[]), true);
        call.next().map(|_| call)
    };
    let _open: Vec<_> = (0..16).map(|_| watch(&raw).unwrap()).collect();
    assert_at_limit(watch(&raw).err().unwrap().into(), "16 such calls");
    watch(&Raw::connect(&team.daemon, "")).unwrap();
}

#[test]
fn a_flood_of_connections_keeps_neither_clients_nor_the_store_from_their_files() {
    let team = under("prlimit --nofile=64:256");
    let greedy = token_of(&team, "alice");
    let ask = |raw: Raw| raw.send(&req!(GetStatusRequest {})).next().map(|_| raw);
    let _held: Vec<_> = (0..96).map(|_| ask(Raw::connect(&team.daemon, &greedy)).unwrap()).collect();
    assert_at_limit(ask(Raw::connect(&team.daemon, &greedy)).err().unwrap().into(), "96 connections");
    let _silent: Vec<_> = (0..300).map(|_| TcpStream::connect(team.daemon.address()).unwrap()).collect();

    assert_others_are_served(&team);
    assert!(!team.ok(req!(ReadLogRequest {})).entries.is_empty());
    assert!(!team.daemon.process.stderr().contains("Too many open files"));
}

#[test]
fn a_backlog_of_slow_commands_delays_neither_other_tokens_nor_renewals() {
    const BACKLOG: usize = 40;
    let team = under("");
    let (token, bob) = (token_of(&team, "alice"), team.agent("bob"));
    let (greedy, beside) = (Raw::connect(&team.daemon, &token), Raw::connect(&team.daemon, &token));
    let (fence, start) = (team.agent("alice").acquire("a"), bob.position());
    let requests: Vec<_> = (0..BACKLOG).map(|number| add(&format!("n{number}"), 1_000, 0)).collect();
    let mut backlog: Vec<Call> = requests.iter().map(|request| greedy.send(request)).collect();
    backlog[0].accepted().unwrap();

    beside.send(&req!(RenewLeaseRequest { fence })).reply::<RenewLeaseResponse>();
    let served_at = bob.ok(req!(AcquireLeaseRequest { todo: "b" })).receipt.unwrap().position - start;
    assert!(served_at < BACKLOG as u64 * 3 / 4, "they waited behind {served_at} commands");
    backlog.iter_mut().for_each(|call| call.accepted().unwrap());
}

#[test]
fn calls_that_give_up_on_a_stalled_disk_do_not_pile_up_behind_it() {
    let team = under("");
    let (raw, start) = (Raw::connect(&team.daemon, &token_of(&team, "alice")), team.position());
    let stalled = Strace::attach(&team.daemon, "-e trace=fdatasync -e inject=fdatasync:delay_enter=600s");
    for number in 0..24 {
        let _given_up = raw.send(&add(&format!("n{number}"), 64, 65_000));
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    stalled.stop();
    let kept = team.position() - start;
    assert!(kept <= 12, "{kept} commits of 4 MB were queued");
}

#[test]
fn streams_that_a_client_leaves_unread_do_not_hold_up_its_other_calls() {
    let team = under("");
    let mut unread: Vec<_> = (0..8).map(|_| team.watch(req!(WatchLogRequest {}))).collect();
    unread.iter_mut().for_each(|log| drop(log.next().unwrap()));
    // Together the streams are owed more than the window that a connection has by default.
    (0..3).for_each(|batch| drop(team.ok(long_titles(batch, 1_000))));
    assert_eq!(team.ok(req!(ReadLogRequest {})).entries.len(), 4);
}
