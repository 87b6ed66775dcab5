//! Answers an agent that asks whether it may use a tool. Nobody is watching, so every answer is a rule.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, SelectedPermissionOutcome, ToolKind,
};
use serde_json::Value;

use crate::host::sandbox::real_path;

/// The names that agents give a path in a tool's input, in lower case.
const PATH_KEYS: [&str; 7] = ["path", "filepath", "file_path", "filename", "absolute_path", "dir_path", "directory"];

#[derive(Clone, clap::Args)]
pub struct Limits {
    /// What the agent's own process may open, and its tools may not
    #[arg(long)]
    deny: Vec<PathBuf>,
    #[arg(long)]
    offline: bool,
}

pub fn answer(request: &RequestPermissionRequest, is_allowed: bool) -> RequestPermissionOutcome {
    let wanted = if is_allowed {
        [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways]
    } else {
        [PermissionOptionKind::RejectOnce, PermissionOptionKind::RejectAlways]
    };
    match wanted.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind)) {
        Some(option) => RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone())),
        None => RequestPermissionOutcome::Cancelled,
    }
}

impl Limits {
    /// The system itself refuses whatever is outside the sandbox, and the model then sees an ordinary error.
    ///
    /// `earlier_input` is the tool's input as the agent last announced it, which a request need not repeat.
    pub fn allows(&self, request: &RequestPermissionRequest, earlier_input: &Value) -> bool {
        let tool = &request.tool_call.fields;
        let mut paths: Vec<_> = tool.locations.iter().flatten().map(|location| location.path.clone()).collect();
        paths.extend(tool.raw_input.iter().chain([earlier_input]).flat_map(paths_in));
        match tool.kind.unwrap_or_default() {
            ToolKind::Execute | ToolKind::Think => true,
            ToolKind::Fetch => !self.offline,
            ToolKind::SwitchMode => false,
            // Such as a tool of one of the user's MCP servers, which acts outside the sandbox.
            ToolKind::Other if paths.is_empty() => false,
            _ => !paths.iter().any(|path| self.is_denied(path)),
        }
    }

    fn is_denied(&self, path: &Path) -> bool {
        let path = real_path(&std::path::absolute(path).unwrap_or_default());
        // A search reads all that is beneath its path, and `/proc` has the agent's own variables.
        let overlaps = |denied: &Path| path.starts_with(denied) || denied.starts_with(&path);
        !self.deny.is_empty() && overlaps("/proc".as_ref()) || self.deny.iter().any(|denied| overlaps(denied))
    }
}

fn paths_in(input: &Value) -> impl Iterator<Item = PathBuf> {
    let fields = input.as_object().into_iter().flatten();
    let named = fields.filter(|(key, _)| PATH_KEYS.contains(&key.to_lowercase().as_str()));
    named.filter_map(|(_, value)| value.as_str().map(PathBuf::from))
}
