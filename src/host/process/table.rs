//! Finds the processes that descend from this one, whatever group or session they have moved to.

pub use self::system::*;

/// The guard adopts every orphan, so a process stays its descendant whatever becomes of its parent.
#[cfg(target_os = "linux")]
mod system {
    use std::collections::HashMap;
    use std::{fs, io};

    use rustix::process::{self, Pid, WaitOptions};

    pub fn adopt_orphans() -> io::Result<()> {
        Ok(process::set_child_subreaper(Some(process::getpid()))?)
    }

    /// It is much cheaper than [`descendants`].
    pub fn may_have_descendants() -> bool {
        process::wait(WaitOptions::NOHANG).is_ok()
    }

    pub fn descendants() -> Vec<Pid> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
        for pid in entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)) {
            if let Some(parent) = parent_of(pid) {
                children.entry(parent).or_default().push(pid);
            }
        }
        let mut found = children.remove(&process::getpid()).unwrap_or_default();
        let mut next = 0;
        while let Some(pid) = found.get(next) {
            found.extend(children.remove(pid).unwrap_or_default());
            next += 1;
        }
        found
    }

    /// `None` if there is no such process.
    pub fn is_descendant(pid: Pid) -> Option<bool> {
        let own = process::getpid();
        fs::exists(format!("/proc/{pid}")).ok()?.then(|| {
            let mut ancestors = std::iter::successors(parent_of(pid), |ancestor| parent_of(*ancestor));
            ancestors.any(|ancestor| ancestor == own)
        })
    }

    /// From `pid (name) state parent ...`, where the name may hold anything.
    fn parent_of(pid: Pid) -> Option<Pid> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        Pid::from_raw(after_name.split_whitespace().nth(1)?.parse().ok()?)
    }
}

/// macOS gives an orphan to launchd. It is then known by the guard's session, or by the variable that names its run.
#[cfg(target_os = "macos")]
mod system {
    use std::collections::HashSet;
    use std::ffi::OsString;
    use std::{env, io};

    use rustix::process::Pid;
    use sysinfo::{ProcessRefreshKind, ProcessStatus, RefreshKind, System, UpdateKind};

    use crate::host::process::RUN_VARIABLE;

    pub fn adopt_orphans() -> io::Result<()> {
        Ok(())
    }

    pub fn may_have_descendants() -> bool {
        true
    }

    pub fn descendants() -> Vec<Pid> {
        let with_variables = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
        let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(with_variables)) else {
            return Vec::new();
        };
        let own = sysinfo::Pid::from_u32(std::process::id());
        let mut marker = OsString::from(format!("{RUN_VARIABLE}="));
        marker.push(env::var_os(RUN_VARIABLE).unwrap_or_default());

        let is_marked =
            |process: &sysinfo::Process| process.session_id() == Some(own) || process.environ().contains(&marker);
        let alive = || system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        let marked: HashSet<_> = alive().filter(|process| is_marked(process)).map(sysinfo::Process::pid).collect();
        let lineage =
            |pid| std::iter::successors(Some(pid), |pid| system.process(*pid)?.parent().filter(|up| up != pid));
        let pids = alive().map(sysinfo::Process::pid).filter(|pid| *pid != own);
        let of_run = pids.filter(|pid| lineage(*pid).any(|ancestor| marked.contains(&ancestor)));
        of_run.filter_map(|pid| Pid::from_raw(pid.as_u32() as i32)).collect()
    }
}
