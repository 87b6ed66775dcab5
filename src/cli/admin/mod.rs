//! `rota admin`: backups, checks and compaction.

mod file;
mod keeper;

use std::path::PathBuf;

use anyhow::{Result, bail};

use self::keeper::Keeper;
use super::{Common, Usage, flags, output, text};
use crate::proto::*;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Work on this PostgreSQL database directly, and not through a daemon
    #[arg(long, global = true, value_name = "postgres://…", env = "ROTA_STORE", hide_env_values = true)]
    store: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a backup of every goal, as of one moment
    Export {
        /// Or - for standard output
        file: PathBuf,
    },
    /// Restore the goals of a backup; their leases end, and their tokens must be issued again
    Import {
        /// Or - for standard input
        file: PathBuf,
    },
    /// Check the store against its history
    Verify,
    /// Free the space of deleted goals and old history
    Compact {
        /// How much of the log to keep; turns and receipts stay for 7 days at least [default: 7d]
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        keep: Option<Duration>,
    },
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let keeper = Keeper::find(common, self.store.filter(|url| !url.is_empty()))?;
        if common.typed.has("store") && matches!(keeper, Keeper::Daemon(_)) {
            bail!(Usage("--store works on a database directly, so it cannot go with an address or ROTA_TOKEN".into()));
        }
        match self.command {
            Command::Export { file } if *file == *file::STANDARD => {
                if common.json {
                    bail!(Usage("--json needs standard output, and the backup goes there; name a file".into()));
                }
                let contents = keeper.export(file::standard_output()?).await?;
                output::warn(format_args!("Exported {}.", summary(&contents)));
                Ok(())
            }
            Command::Export { file } => {
                let draft = file::Draft::beside(&file)?;
                let contents = keeper.export(draft.output()?).await?;
                draft.keep()?;
                common.show(&contents, || format!("Exported {} to {}.", summary(&contents), file.display()))
            }
            Command::Import { file } => {
                let (place, contents) = (keeper.to_string(), keeper.import(file::input(&file)?).await?);
                let after = "Leases have ended, and tokens for these goals must be issued again.";
                common.show(&contents, || format!("Imported {} into {place}.\n{after}", summary(&contents)))
            }
            Command::Verify => report(common, &keeper.verify().await?),
            Command::Compact { keep } => {
                let response = keeper.compact(CompactStoreRequest { keep }).await?;
                common.show(&response, || {
                    format!("Compacted, and freed {}.", indicatif::HumanBytes(response.freed_bytes))
                })
            }
        }
    }
}

fn report(common: &Common, response: &VerifyStoreResponse) -> Result<()> {
    common.show(response, || match &response.faults[..] {
        [] => format!("The store matches its history: {}.", summary(&response.contents.unwrap_or_default())),
        faults => text::join("\n", faults.iter().map(|fault| output::one_line(fault))),
    })?;
    if !response.faults.is_empty() {
        bail!(
            "the store has {}; import a backup into an empty one",
            text::count(response.faults.len() as u64, "fault")
        );
    }
    Ok(())
}

fn summary(Contents { goals, records, log_entries }: &Contents) -> String {
    let entries =
        format!("{} log {}", text::grouped(*log_entries), if *log_entries == 1 { "entry" } else { "entries" });
    format!("{}, with {} and {entries}", text::count(*goals, "goal"), text::count(*records, "record"))
}
