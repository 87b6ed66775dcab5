use anyhow::Result;
use clap_complete::Shell;

use super::{command, output};

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // The generator panics on a failed write, as to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command(), "rota", &mut script);
        output::print(String::from_utf8(script)?.trim_end())
    }
}
