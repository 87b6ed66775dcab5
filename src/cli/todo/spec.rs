//! The parts of a todo that can be both given at first and edited later.

use crate::cli::flags;
use crate::proto::{Priority, TodoSpec};

#[derive(clap::Args)]
pub struct SpecFlags {
    /// What to do, in full
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// p0 is the most urgent; p2 is usual
    #[arg(long, ignore_case = true, value_parser = flags::name::<Priority>())]
    priority: Option<Priority>,
    /// A todo that must be done first
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    after: Option<Vec<String>>,
    /// A path or glob that it may change
    #[arg(long, value_name = "PATH")]
    writes: Option<Vec<String>>,
    /// A scope that the owner must approve first
    #[arg(long, value_name = "SCOPE")]
    needs: Option<Vec<String>>,
    /// The name of the check that proves it
    #[arg(long, value_name = "NAME")]
    check: Option<String>,
    /// What a host must be able to do
    #[arg(long = "capability", value_name = "NAME", value_delimiter = ',')]
    capabilities: Option<Vec<String>>,
    /// How hard it is, from 1, the default, to 9. Agents of a lower tier leave it alone
    #[arg(long, value_name = "N")]
    tier: Option<u32>,
    /// An agent that may not do it
    #[arg(long, value_name = "AGENT", value_delimiter = ',')]
    exclude: Option<Vec<String>>,
    /// An acceptance condition that it works towards
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    covers: Option<Vec<String>>,
}

impl SpecFlags {
    /// The names of the fields that were given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> + use<> {
        let fields = [
            ("body", self.body.is_some()),
            ("priority", self.priority.is_some()),
            ("after", self.after.is_some()),
            ("writes", self.writes.is_some()),
            ("needs", self.needs.is_some()),
            ("check", self.check.is_some()),
            ("capabilities", self.capabilities.is_some()),
            ("tier", self.tier.is_some()),
            ("exclude", self.exclude.is_some()),
            ("covers", self.covers.is_some()),
        ];
        fields.into_iter().filter_map(|(name, given)| given.then_some(name))
    }

    pub fn into_spec(self) -> TodoSpec {
        // `--after ""` is how an edit empties a list.
        let list = |items: Option<Vec<String>>| items.into_iter().flatten().filter(|item| !item.is_empty()).collect();
        TodoSpec {
            body: self.body.unwrap_or_default(),
            priority: self.priority.unwrap_or_default().into(),
            after: list(self.after),
            writes: list(self.writes),
            needs: list(self.needs),
            check: self.check.unwrap_or_default(),
            capabilities: list(self.capabilities),
            tier: self.tier,
            exclude: list(self.exclude),
            covers: list(self.covers),
            ..TodoSpec::default()
        }
    }
}

pub fn titled(titles: Vec<String>) -> Vec<TodoSpec> {
    titles.into_iter().map(|title| TodoSpec { title, ..TodoSpec::default() }).collect()
}
