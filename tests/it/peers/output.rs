use std::sync::Arc;

use rota::proto::PresenceState::*;
use rota::proto::report_presence_request::Output;

use super::*;
use crate::harness::wait_for;

const SHARED: &str = "[goal.policy]\nshare_output = true\n[[todo]]\nid = 'parser'\ntitle = 'Parse'";

async fn offer(client: &Client, text: String) -> Provider {
    let source = Arc::new(move |_| Output { text: text.clone(), ..Output::default() });
    let provider = client.provide(open("alice", Working), Some(source));
    in_state(client, "alice", Working).await;
    provider
}

#[tokio::test(flavor = "multi_thread")]
async fn output_is_private_unless_the_goal_shares_it() {
    let daemon = team("");
    let _provider = offer(&daemon.client(None), "secret".into()).await;
    daemon.rota("peers tail alice").refused("share_output = true");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tail_is_capped_and_readers_never_see_it() {
    let daemon = team(SHARED);
    let client = daemon.client(None);
    let provider = offer(&client, "€".repeat(100_000) + "\x1b[2Jend").await;
    let tail = |max_bytes| client.call(TailPeerRequest { goal: GOAL.into(), agent: "alice".into(), max_bytes });
    for (asked, bytes) in [(0, 4_096), (12, 10), (65_536, 65_536)] {
        let tail = tail(asked).await.unwrap();
        assert!(tail.truncated && tail.text.ends_with("€\x1b[2Jend"));
        assert_eq!(tail.text.len(), bytes);
    }
    assert_eq!(tail(65_537).await.unwrap_err().reason, Reason::Invalid);

    let bob = daemon.token("--role agent --agent bob");
    assert_eq!(daemon.rota_as(&bob, "peers tail alice --bytes 7").ok(), "…\\u001b[2Jend\n");
    daemon.rota_as(&daemon.token("--role reader"), "peers tail alice").refused("FORBIDDEN");
    let _offers_none = provide(&client, "bob", Idle).await;
    daemon.rota("peers tail bob").refused("no provider that offers it");
    provider.leave().await;
    in_state(&client, "alice", Unreachable).await;
    daemon.rota("peers tail alice").refused("no provider that offers it");
}

#[test]
fn the_runner_offers_its_output_without_its_token_or_a_path() {
    for mode in ["", "--once"] {
        let daemon = team(SHARED);
        let _runner = daemon.spawn(&format!("run --agent alice {mode} -- sh -c 'echo using $ROTA_TOKEN; sleep 120'"));
        let tail = wait_for(|| Some(daemon.rota("peers tail alice").stdout).filter(|text| text.contains("using")));
        assert!(tail.contains("using ****") && !tail.contains("rota_"), "{tail}");
        let rows = daemon.json("peers").to_string();
        assert!(rows.contains("WORKING") && !rows.contains('/'), "{rows}");
    }
}
