//! What one command is given: a private directory, its variables, and its sandbox if it has one.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use super::ports::PortBlock;
use super::secrets::Secrets;
use super::{RUN_VARIABLE, Site};
use crate::host::sandbox::{CliNeeds, Enclosure, Variables};
use crate::host::{programs, worktree};

/// What a command must not inherit from the runner, which may itself run as the owner or inside a turn.
const PRIVATE_VARIABLES: [&str; 10] = [
    "ROTA_TOKEN",
    "ROTA_DATA",
    "ROTA_ADDR",
    "ROTA_GOAL",
    "ROTA_AGENT",
    "ROTA_TODO",
    "ROTA_TURN",
    "ROTA_EPOCH",
    "ROTA_RESULT",
    "ROTA_REPAIR",
];

/// Dropping it removes its directory.
pub struct RunEnvironment {
    pub variables: Variables,
    pub enclosure: Option<Enclosure>,
    pub secrets: Secrets,
    pub(super) dir: PathBuf,
}

impl RunEnvironment {
    /// The first directory on the commands' PATH.
    pub fn bin(&self) -> PathBuf {
        self.dir.join("bin")
    }

    /// A directory that the command can write.
    pub fn tmp(&self) -> PathBuf {
        self.dir.join("tmp")
    }
}

impl Drop for RunEnvironment {
    fn drop(&mut self) {
        // What cannot be removed is left to the system's own cleaning of temporary files.
        let _ = worktree::remove_all(&self.dir);
    }
}

impl Site {
    /// `own` are variables for this command alone. `cli` is set if it is an agent CLI.
    pub fn prepare(&mut self, own: &[(&str, OsString)], cli: Option<&CliNeeds>) -> io::Result<RunEnvironment> {
        let dir = tempfile::Builder::new().prefix("rota-").permissions(Permissions::from_mode(0o700)).tempdir()?.keep();
        let mut run = RunEnvironment { variables: Variables::new(), enclosure: None, secrets: Secrets::default(), dir };
        fs::create_dir(run.bin())?;
        fs::create_dir(run.tmp())?;
        symlink(programs::own()?, run.bin().join("rota"))?;

        let mut users = self.inherited();
        programs::put_first_on_path(&mut users, &run.bin())?;
        let mut added = self.own_variables(&run.dir)?;
        added.extend(own.iter().map(|(name, value)| (name.into(), value.clone())));
        let Some(confinement) = &self.confinement else {
            run.variables = users.into_iter().chain(added).collect();
            return Ok(run);
        };
        let mut enclosure = confinement.enclose(&self.dir, &run.dir, &users, added)?;
        if let Some(needs) = cli {
            enclosure.admit_cli(needs, &users)?;
        }
        run.variables = std::mem::take(&mut enclosure.variables);
        run.secrets = Secrets::new(&enclosure.secrets);
        run.enclosure = Some(enclosure);
        Ok(run)
    }

    fn inherited(&self) -> Variables {
        let mut variables: Variables = env::vars_os().collect();
        variables.retain(|name, _| !PRIVATE_VARIABLES.iter().any(|private| name == private));
        for (name, value) in &self.overrides {
            match value {
                Some(value) => variables.insert(name.into(), value.clone()),
                None => variables.remove(&OsString::from(name)),
            };
        }
        variables
    }

    fn own_variables(&mut self, run_dir: &Path) -> io::Result<Variables> {
        let ports = match &self.ports {
            Some(ports) => ports,
            None => self.ports.insert(PortBlock::take()?),
        };
        let of_run = [
            (RUN_VARIABLE, run_dir.into()),
            ("ROTA_SLOT", ports.slot.to_string().into()),
            ("ROTA_PORT", ports.first().to_string().into()),
        ];
        Ok(self.variables.iter().cloned().chain(of_run).map(|(name, value)| (name.into(), value)).collect())
    }
}
