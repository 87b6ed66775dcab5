//! A goal and its repository, as each released build left them, go on. `tests/formats/fill-branch` made them.

use super::*;

#[test]
fn landed_work_drafts_and_interrupted_landings_all_reach_the_branch_once() {
    let formats = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.data().path().join("journal")).unwrap();
    fs::copy(formats.join("branch-1.log"), sandbox.data().path().join("journal/00000000000000000000.log")).unwrap();
    git(&sandbox, "init -q -b unborn");
    git(&sandbox, &format!("fetch -q '{}' refs/*:refs/*", formats.join("branch-1.bundle").display()));
    git(&sandbox, "switch -q main");
    let daemon = Daemon::within(sandbox, "--listen 127.0.0.1:0");
    wait_until(|| has_no_lease(&daemon));

    start(&daemon, "--agent alice --until-idle", "echo $ROTA_TODO >>~/runs; echo new >>$ROTA_TODO").wait().ok();
    let mut commits = landed(&daemon);
    commits.sort();
    assert_eq!(commits, ["drafted", "landed", "moved", "unmoved"]);
    // Nothing says to which wording `unmoved` was done, so its agent is asked again, with the work so far.
    for (file, content) in [("landed", "old"), ("moved", "old"), ("unmoved", "old\nnew"), ("drafted", "old\nnew")] {
        assert_eq!(git(&daemon, &format!("show rota/g:{file}")), content, "{file}");
    }
    assert_eq!(note(&daemon, "runs"), "unmoved\ndrafted\n");
}
