use rota::proto::PresenceState::*;
use tokio_stream::StreamExt;

use super::*;
use crate::harness::Signal;

const A_TODO: &str = "[[todo]]\nid = 'parser'\ntitle = 'Parse commas'";

/// A command that keeps its turn open, and ends with its runner.
const BUSY: &str = "-- sleep 120";

fn acknowledge_hint(daemon: &Daemon, agent: &str) {
    let hint = daemon.json(&format!("hint show --agent {agent}"))["hint"]["id"].as_str().unwrap().to_owned();
    daemon.rota(&format!("hint ack {hint} --agent {agent}")).ok();
}

async fn attention(client: &Client) -> Vec<Attention> {
    client.call(ListAttentionRequest { goal: GOAL.into(), ..Default::default() }).await.unwrap().attention
}

fn subjects(attention: &[Attention]) -> Vec<(AttentionKind, &str)> {
    attention.iter().map(|item| (item.kind(), item.subject.as_str())).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_peer_that_waits_as_hinted_shows_differently_from_one_that_was_killed() {
    let daemon = team(A_TODO);
    let client = daemon.client(None);
    assert_eq!(row(&client, "bob").await.gap(), CoverageGap::NoProvider);
    let mut runner = daemon.spawn(&format!("run --agent alice {BUSY}"));
    in_state(&client, "alice", Working).await;
    acknowledge_hint(&daemon, "alice");
    acknowledge_hint(&daemon, "bob");
    runner.signal(Signal::KILL);

    let (alice, bob) = (in_state(&client, "alice", Unreachable).await, row(&client, "bob").await);
    assert_eq!((alice.gap(), alice.title.as_str()), (CoverageGap::Lost, "Parse commas"));
    assert_eq!((presence(&bob).state(), bob.gap()), (Unknown, CoverageGap::OnTimer));
    let shown = daemon.rota("peers").ok();
    assert!(shown.contains("lost: killed") && shown.contains("waits as hinted; woken every 30m"), "{shown}");

    let needs = attention(&client).await;
    assert_eq!(subjects(&needs), [(AttentionKind::UnreachableWithWork, "alice")]);
    daemon.rota(needs[0].command.strip_prefix("rota ").unwrap()).ok();
    assert_eq!(attention(&client).await, []);
    // Neither its timer nor having no work hides that it was killed.
    assert_eq!(row(&client, "alice").await.gap(), CoverageGap::Lost);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_runner_that_exits_has_left_until_it_has_a_timer() {
    let daemon = team(&format!("{A_TODO}\n[[gate]]\nid = 'go'\nquestion = 'Go?'\nagent = 'bob'"));
    let client = daemon.client(None);
    daemon.rota("run --agent alice --until-idle -- true").exits(3);
    assert_eq!(in_state(&client, "alice", Unreachable).await.gap(), CoverageGap::Left);
    acknowledge_hint(&daemon, "alice");
    assert_eq!(row(&client, "alice").await.gap(), CoverageGap::OnTimer);
    daemon.rota("goal stop").ok();
    acknowledge_hint(&daemon, "alice");
    assert_eq!(row(&client, "alice").await.gap(), CoverageGap::Left);
}

#[tokio::test(flavor = "multi_thread")]
async fn serving_turns_reports_presence() {
    let daemon = team("");
    let client = daemon.client(None);
    let mut stream = serve(&client, "alice");
    stream.next().await.unwrap();
    let idle = row(&client, "alice").await;
    assert_eq!((presence(&idle).state(), presence(&idle).provider.as_str()), (Idle, "turns"));

    daemon.rota("todo add Parse --id parser").ok();
    let contract = soon(contract(&mut stream)).await;
    let working = row(&client, "alice").await;
    assert_eq!((presence(&working).state(), working.lease_count), (Working, 1));
    assert_eq!(working.lease.unwrap().fence, contract.fence);

    stream.settle(completion(&contract));
    stream.next().await.unwrap();
    assert_eq!(in_state(&client, "alice", Idle).await.lease, None);
    daemon.rota("goal stop").ok();
    in_state(&client, "alice", Blocked).await;
    stream.close().await;
    assert_eq!(in_state(&client, "alice", Unreachable).await.gap(), CoverageGap::Left);
}

/// One test, since it takes the whole 15 seconds.
#[tokio::test(flavor = "multi_thread")]
async fn silence_makes_an_agent_unreachable_and_quiet_does_not() {
    let daemon = team("[[agent]]\nid = 'carol'\n[[agent]]\nid = 'dave'");
    let client = daemon.client(None);
    let (_heard, mut waiting) = (provide(&client, "carol", Idle).await, serve(&daemon.client(None), "dave"));
    waiting.next().await.unwrap();
    let quiet = [row(&client, "carol").await, row(&client, "dave").await];
    let mut frozen = daemon.spawn("run --agent alice -- true");
    in_state(&client, "alice", Idle).await;
    frozen.signal(Signal::STOP);

    // Its connection answers pings, but it never reports again.
    let request = Some(report_presence_request::Request::Open(Open { session: "one".into(), ..open("bob", Working) }));
    let mut call =
        tonic::Request::new(tokio_stream::once(ReportPresenceRequest { request }).chain(tokio_stream::pending()));
    call.metadata_mut().insert("authorization", format!("Bearer {}", daemon.owner_token()).parse().unwrap());
    let endpoint = tonic::transport::Endpoint::from_shared(format!("http://{}", daemon.address())).unwrap();
    let mut grpc = tonic::client::Grpc::new(endpoint.connect().await.unwrap());
    grpc.ready().await.unwrap();
    let (path, began) = ("/rota.v1.DirectoryService/ReportPresence".parse().unwrap(), Instant::now());
    let codec = tonic_prost::ProstCodec::<_, ReportPresenceResponse>::default();
    let _silent = grpc.streaming(call, path, codec).await.unwrap();

    assert_eq!(in_state(&client, "bob", Unreachable).await.gap(), CoverageGap::Lost);
    assert!(began.elapsed().as_secs() >= 15);
    assert_eq!(in_state(&client, "alice", Unreachable).await.gap(), CoverageGap::Lost);
    assert_eq!([row(&client, "carol").await, row(&client, "dave").await], quiet);
    frozen.signal(Signal::CONT);
    in_state(&client, "alice", Idle).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn presence_creates_no_identity_changes_no_claim_and_writes_nothing() {
    let mut daemon = team(&format!("{A_TODO}\n[[gate]]\nid = 'go'\nquestion = 'Go?'\nagent = 'bob'"));
    daemon.rota("todo claim parser --agent alice").ok();
    let client = daemon.client(None);
    let list = || client.call(ListPeersRequest { goal: GOAL.into(), ..Default::default() });
    let before = list().await.unwrap();

    assert_eq!(client.provide(open("stranger", Idle), None).failed().await.reason, Reason::NotFound);
    provide(&client, "alice", Working).await.leave().await;
    assert_eq!(in_state(&client, "alice", Unreachable).await.claims, ["parser"]);
    let needs = attention(&client).await;
    assert_eq!(subjects(&needs), [(AttentionKind::StaleClaim, "parser"), (AttentionKind::Question, "go")]);
    assert!(daemon.rota("peers attention").ok().contains("parser is claimed by alice"));
    assert_eq!(list().await.unwrap().cursor, before.cursor);

    daemon.restart();
    assert_eq!(list().await.unwrap(), before);
    daemon.rota(needs[0].command.strip_prefix("rota ").unwrap()).ok();
    assert_eq!(row(&client, "alice").await.claim_count, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_reports_only_on_its_own_agents() {
    let daemon = team("");
    let owner = daemon.client(None);
    for flags in ["--role reader", "--role scheduler", "--role agent --agent bob", "--role host --agent bob"] {
        let mut provider = daemon.client(Some(&daemon.token(flags))).provide(open("alice", Idle), None);
        assert_eq!(soon(provider.failed()).await.reason, Reason::Forbidden, "{flags}");
    }
    assert_eq!(row(&owner, "alice").await.gap(), CoverageGap::NoProvider);

    let alice = daemon.client(Some(&daemon.token("--role agent --agent alice")));
    let provider = alice.provide(open("", Idle), None);
    provider.report(Working, "editing /home/me/x");
    let bob = daemon.client(Some(&daemon.token("--role agent --agent bob")));
    assert_eq!(presence(&in_state(&bob, "alice", Working).await).detail, "editing /home/me/x");
    let reader = daemon.client(Some(&daemon.token("--role reader")));
    let watched = reader.watch(WatchPeersRequest { goal: GOAL.into() }).next().await.unwrap().peers.remove(0);
    for peer in [row(&reader, "alice").await, watched] {
        assert_eq!((presence(&peer).state(), presence(&peer).detail.as_str()), (Working, ""));
    }
    for line in ["peers", "peers wait alice", "peers tail alice"] {
        daemon.rota_as(&daemon.token("--role scheduler"), line).refused("FORBIDDEN");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_report_names_every_bad_field() {
    let daemon = team("");
    let report = Some(Report { state: 99, detail: "x".repeat(201) });
    let bad = Open { provider: "turns".into(), handle: "/tmp/socket".into(), report, ..open("alice", Idle) };
    let error = soon(daemon.client(None).provide(bad, None).failed()).await;
    let fields: Vec<_> = error.violations.iter().map(|bad| bad.field.as_str()).collect();
    assert_eq!(fields, ["handle", "provider", "report.state", "report.detail"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn providers_keep_their_own_reports_and_a_namesake_inherits_none() {
    let daemon = team("");
    let client = daemon.client(None);
    let mut stream = serve(&client, "alice");
    stream.next().await.unwrap();
    let mut pane = provide(&client, "alice", Working).await;
    let peer = row(&client, "alice").await;
    assert_eq!((presence(&peer).handle.as_str(), peer.others[0].state()), ("%3", Idle));

    daemon.rota("agent remove alice").ok();
    daemon.rota("agent add alice").ok();
    pane.report(Blocked, "");
    assert_eq!(soon(pane.failed()).await.reason, Reason::NotFound);
    assert_eq!(row(&client, "alice").await.gap(), CoverageGap::NoProvider);
}
