//! A night of accidents, drawn from a seed: the owner's edits, agents' git commands, failing checks and kills.

use fastrand::Rng;

use super::*;
use crate::harness::{seeds, wait_for};

const TODOS: usize = 12;
const AGENTS: [&str; 2] = ["alice", "bob"];

/// Each todo adds one line to `done/ID`, and it must be that todo's present wording.
const CHECK: &str = "! grep -rqs broken done && test ! -e made-up.key";

/// Each run takes the next line of `~/habits` before it ends, and waits for the test to let it go.
const WORKER: &str = r#"
    wording=$(grep -o "Do $ROTA_TODO v[0-9]*" | sort -V | tail -n 1)
    run=1; until mkdir ~/runs/$run 2>/dev/null; do run=$((run + 1)); done
    git stash clear; git branch -D topic; git reset -q --hard; git clean -qfd; rm -f made-up.key
    until test -e ~/allowed/$run -o -e ~/morning; do sleep 0.01; done
    work() { mkdir -p done; echo "$1" >>done/$ROTA_TODO; }
    if test -e ~/morning; then work "$wording"; else eval "$(sed -n ${run}p ~/habits)"; fi"#;

const HABITS: [&str; 12] = [
    r#"work "$wording"; git add -A; git commit -q --amend -m Mine"#,
    r#"work "$wording""#,
    r#"work "$wording"; git add -A; git commit -qm Mine"#,
    r#"git switch -qc topic; work "$wording"; git add -A; git commit -qm Mine"#,
    r#"git checkout -q HEAD~; work "$wording""#,
    r#"git reset -q --hard HEAD~; work "$wording""#,
    r#"work "$wording"; git stash -qu"#,
    r#"git stash pop; work "$wording""#,
    r#"work "$wording"; touch made-up.key; git add -f made-up.key"#,
    r#"work "$wording"; touch stray; false"#,
    "work broken",
    r#"work "$wording"; echo '{"changes": [{"todo": "missing", "reopen": {}}]}' >$ROTA_RESULT"#,
];

struct Night {
    daemon: Daemon,
    runners: Vec<Process>,
    rng: Rng,
    /// The newest wording of each todo that the daemon took.
    versions: [usize; TODOS],
    budget: usize,
}

fn id(index: usize) -> String {
    format!("n{index}")
}

impl Night {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // Some nights run out of budget, and some do not.
        let budget = if seed.is_multiple_of(2) { 200 } else { rng.usize(TODOS..2 * TODOS) };
        let todos: String =
            (0..TODOS).map(id).map(|id| format!("[[todo]]\nid = '{id}'\ntitle = 'Do {id} v0'\n")).collect();
        let goal = format!("budget.lifetime_turns = {budget}\npolicy.stalled_turns = 50\npolicy.abandoned_turns = 50");
        let daemon = repository(&landing_plan(&goal, CHECK, &todos), &[(".gitignore", "*.key")]);
        let habits: Vec<_> = (0..budget).map(|_| rng.choice(HABITS).unwrap()).collect();
        fs::write(daemon.home().join("habits"), habits.join("\n")).unwrap();
        for dir in ["runs", "allowed"] {
            fs::create_dir(daemon.home().join(dir)).unwrap();
        }
        let runners = AGENTS.iter().map(|agent| runner(&daemon, agent, "")).collect();
        Self { daemon, runners, rng, versions: [0; TODOS], budget }
    }

    fn runs(&self) -> usize {
        fs::read_dir(self.daemon.home().join("runs")).unwrap().count()
    }

    /// The owner may be too late, and is then refused.
    fn owner_tries(&self, line: &str) -> bool {
        self.daemon.rota(line).code == Some(0)
    }

    fn leased_todo(&mut self) -> usize {
        let leases = self.daemon.json("lease list")["leases"].as_array().cloned().unwrap_or_default();
        let lease = self.rng.choice(&leases);
        lease.and_then(|lease| text(&lease["fence"]["todo"])[1..].parse().ok()).unwrap_or(0)
    }

    fn have_an_accident(&mut self) {
        let index = self.leased_todo();
        let todo = id(index);
        match self.rng.usize(0..12) {
            0 | 1 => {
                let version = self.versions[index] + 1;
                if self.owner_tries(&format!("todo edit {todo} --title 'Do {todo} v{version}'")) {
                    self.versions[index] = version;
                }
            }
            2 => drop(self.owner_tries(&format!("gate open 'Is this wise?' --todo {todo}"))),
            3 => drop(self.owner_tries(&format!("todo block {todo} --reason Wait."))),
            4 => drop(self.owner_tries(&format!("lease revoke {todo}"))),
            5 => self.runners[self.rng.usize(..AGENTS.len())].signal(Signal::KILL),
            6 => order(&self.daemon, self.rng.choice(["kill-before", "kill-after"]).unwrap()),
            7 => {
                self.daemon.kill();
                self.daemon.restart();
            }
            _ => {}
        }
    }

    fn release_what_is_held(&self) {
        for gate in self.daemon.json("gate list")["todos"].as_array().into_iter().flatten() {
            self.owner_tries(&format!("gate approve {}", text(&gate["id"])));
        }
        for todo in self.todos("TODO_STATUS_BLOCKED") {
            self.owner_tries(&format!("todo reopen {todo}"));
        }
    }

    fn todos(&self, status: &str) -> Vec<String> {
        let todos = self.daemon.json("todo list")["todos"].as_array().unwrap().clone();
        let work = todos.iter().filter(|todo| todo["gate"].is_null());
        work.filter(|todo| todo["status"] == status).map(|todo| text(&todo["id"]).to_owned()).collect()
    }

    fn restart_dead_runners(&mut self) {
        for (process, agent) in self.runners.iter_mut().zip(AGENTS) {
            if process.exited().is_some() {
                *process = runner(&self.daemon, agent, "");
            }
        }
    }

    fn is_over(&self) -> bool {
        let is_spent = self.daemon.rota("status").ok().contains(&format!("{0} of {0} turns run", self.budget));
        (is_spent || self.todos("TODO_STATUS_DONE").len() == TODOS) && has_no_lease(&self.daemon)
    }

    /// False if the night ends first.
    fn wait_for_run(&mut self, run: usize) -> bool {
        wait_for(|| {
            self.restart_dead_runners();
            if self.runs() >= run {
                return Some(true);
            }
            self.release_what_is_held();
            self.is_over().then_some(false)
        })
    }

    fn pass(&mut self) {
        for run in 1..=3 * TODOS {
            if !self.wait_for_run(run) {
                break;
            }
            // An accident that comes after the agent is let go races with its landing.
            let is_late = self.rng.bool();
            if !is_late {
                self.have_an_accident();
            }
            fs::write(self.daemon.home().join(format!("allowed/{run}")), "").unwrap();
            if is_late {
                self.have_an_accident();
            }
        }
        fs::write(self.daemon.home().join("morning"), "").unwrap();
        self.wait_for_run(usize::MAX);
        self.runners.clear();
        // A landing that a kill cut short is read back by whoever comes next.
        fs::remove_dir_all(self.daemon.home().join("orders")).unwrap();
        fs::create_dir(self.daemon.home().join("orders")).unwrap();
        runner(&self.daemon, "alice", "--until-idle").wait();
    }
}

fn runner(daemon: &Daemon, agent: &str, flags: &str) -> Process {
    start(daemon, &format!("--agent {agent} --ttl 3s {flags}"), WORKER)
}

#[test]
fn the_branch_holds_each_done_todo_once_and_nothing_else_within_the_budget() {
    for seed in seeds(2) {
        println!("ROTA_SEED={seed}");
        let mut night = Night::new(seed);
        night.pass();
        let daemon = &night.daemon;

        let mut done = night.todos("TODO_STATUS_DONE");
        let mut commits = landed(daemon);
        done.sort();
        commits.sort();
        assert!(!done.is_empty());
        assert_eq!(commits, done);
        assert_eq!(git(daemon, "rev-list --count main..rota/g"), done.len().to_string());
        assert_eq!(changed(daemon), done.iter().map(|id| format!("done/{id}")).collect::<Vec<_>>());
        assert!(night.runs() <= night.budget, "{} runs on a budget of {}", night.runs(), night.budget);
        assert!(!git(daemon, "log --all --format= --name-only").contains("made-up.key"));

        git(daemon, "clone -q --no-local --branch rota/g . ../fresh");
        let fresh = daemon.home().join("fresh");
        assert!(Command::new("sh").args(["-c", CHECK]).current_dir(&fresh).status().unwrap().success());
        for index in (0..TODOS).filter(|index| done.contains(&id(*index))) {
            let work = fs::read_to_string(fresh.join("done").join(id(index))).unwrap();
            assert_eq!(work, format!("Do n{index} v{}\n", night.versions[index]));
        }
    }
}
