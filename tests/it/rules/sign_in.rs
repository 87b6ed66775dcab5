//! How a browser comes by a token, and how little that token can do.

use super::*;
use crate::harness::{Daemon, Sandbox};

fn code_from(issuer: &Api, read_only: bool) -> Api {
    issuer.bearing(&issuer.ok(msg!(CreateSignInRequest { read_only })).code)
}

fn browser_of(issuer: &Api) -> Api {
    issuer.bearing(&code_from(issuer, false).ok(SignInRequest {}).secret)
}

fn own_token(api: &Api) -> Token {
    api.ok(GetDaemonRequest {}).token.unwrap()
}

#[test]
fn a_code_does_nothing_but_sign_in_one_browser() {
    let team = Team::start(ONE_TODO);
    let code = code_from(&team, false);
    code.refused(Reason::Forbidden, req!(GetStatusRequest {}));
    code.refused(Reason::Forbidden, CreateSignInRequest::default());

    let (won, lost): (Vec<_>, Vec<_>) =
        at_once(&[(); 8], |()| code.call(SignInRequest {})).into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1);
    assert!(lost.into_iter().all(|lost| lost.unwrap_err().reason == Reason::Unauthenticated));
    team.bearing(&won[0].as_ref().unwrap().secret).ok(stop_goal());
}

#[test]
fn a_browser_can_neither_define_a_check_nor_outlast_its_token() {
    let team = Team::start(ONE_TODO);
    let browser = browser_of(&team);
    browser.refused(Reason::Forbidden, plan("checks.any = 'true'"));
    browser.refused(Reason::Forbidden, msg!(IssueTokenRequest { role: Role::Owner }));
    browser.refused(Reason::Forbidden, CreateSignInRequest::default());
    browser.refused(Reason::Forbidden, SignInRequest {});
    assert_eq!(browser.watch(req!(WatchLogRequest {})).next().unwrap_err().reason, Reason::Forbidden);
    // Nor does it count as a way back in for the owner.
    team.refused(Reason::IllegalTransition, msg!(RevokeTokenRequest { id: own_token(&team).id }));

    browser.ok(SignOutRequest {});
    browser.refused(Reason::Unauthenticated, req!(GetStatusRequest {}));
}

#[test]
fn a_browser_has_its_issuers_role_and_goal_and_is_revoked_with_it() {
    let team = Team::start(ONE_TODO);
    let reader = team.issue(req!(IssueTokenRequest { role: Role::Reader }));
    let (browser, unused) = (browser_of(&reader), code_from(&reader, false));
    browser.status();
    browser.refused(Reason::Forbidden, stop_goal());
    browser.refused(Reason::Forbidden, msg!(GetStatusRequest { goal: "other" }));
    team.bearing(&code_from(&team, true).ok(SignInRequest {}).secret).refused(Reason::Forbidden, stop_goal());

    team.ok(msg!(RevokeTokenRequest { id: own_token(&reader).id }));
    browser.refused(Reason::Unauthenticated, req!(GetStatusRequest {}));
    unused.refused(Reason::Unauthenticated, SignInRequest {});
}

#[test]
fn codes_and_browsers_expire_and_do_not_pile_up() {
    let team = Team::stepped(ONE_TODO);
    let (code, browser) = (code_from(&team, false), browser_of(&team));
    team.jump(mins(10));
    code.refused(Reason::Unauthenticated, SignInRequest {});
    browser.status();
    team.jump(Duration::from_hours(7 * 24));
    browser.refused(Reason::Unauthenticated, req!(GetStatusRequest {}));

    (0..40).for_each(|_| drop(code_from(&team, false)));
    assert_eq!(team.ok(ListTokensRequest::default()).tokens.len(), 1 + 32);
}

#[test]
fn ui_hands_the_browser_a_link_and_prints_it_only_when_none_opens() {
    use std::os::unix::fs::PermissionsExt;

    let daemon = Daemon::with_plan("goal = { id = 'größe', objective = 'o' }");
    let opener = daemon.write("opener", "#!/bin/sh\nprintf %s \"$1\" >opened\n");
    std::fs::set_permissions(&opener, std::fs::Permissions::from_mode(0o700)).unwrap();
    let address = format!("http://{}/#/gr%C3%B6%C3%9Fe", daemon.address());

    let said = daemon.rota_with(&[("BROWSER", opener.to_str().unwrap())], "ui --goal größe").ok();
    assert_eq!(said.trim(), format!("Opened {address}"));
    wait_until(|| daemon.read("opened").starts_with(&format!("{address}?code=rota_")));
    for browser in ["false", "no-such-browser"] {
        let run = daemon.rota_with(&[("BROWSER", browser)], "ui");
        assert!(run.stderr.contains(browser) && run.ok().contains("/#/?code=rota_"));
    }
    daemon.rota("ui --print --goal other").refused("NOT_FOUND");
}

#[test]
fn up_prints_the_address_with_no_secret_in_it() {
    let daemon = Daemon::start();
    daemon.write("plan.toml", "goal = { id = 'g', objective = 'o' }");
    let said = daemon.rota("up plan.toml").ok();
    assert!(
        said.contains(&format!("Dashboard: http://{}/#/g ", daemon.address())) && !said.contains("rota_"),
        "{said}"
    );
}

#[test]
fn ui_starts_a_daemon_that_is_not_running() {
    let sandbox = Sandbox::new();
    let link = sandbox.rota("ui --print");
    let address = sandbox.data().address();
    sandbox.rota("down").ok();
    assert!(link.ok().starts_with(&format!("http://{}/", address.unwrap())));
}
