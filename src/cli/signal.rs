use anyhow::Result;

use super::{Common, Session, text};
use crate::proto::RaiseSignalRequest;

#[derive(clap::Args)]
pub struct Args {
    /// Such as pr_merged:123
    name: String,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let request =
            RaiseSignalRequest { goal: session.goal(), operation_id: session.op(), signal: self.name.clone() };
        let response = session.client.call(request).await?;
        session.show(&response, || format!("Raised {}, which woke {}.", self.name, text::count(response.woken, "todo")))
    }
}
