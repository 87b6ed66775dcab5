//! The protocol. This is the only file that knows `rmcp`.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use super::desk::Desk;
use super::reply;
use super::tools::{INSTRUCTIONS, Tool};

/// Gemini CLI adds this to the arguments of any tool. It orders its own calls by it, so it asks nothing of Rota.
const GEMINIS_OWN_ARGUMENT: &str = "wait_for_previous";

struct Server(Option<Arc<Desk>>);

pub async fn serve(desk: Option<Arc<Desk>>) -> anyhow::Result<()> {
    match Server(desk).serve((tokio::io::stdin(), tokio::io::stdout())).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

fn describe(tool: Tool) -> rmcp::model::Tool {
    let schema = tool.schema().as_object().cloned().unwrap_or_default();
    let described = rmcp::model::Tool::new(tool.name(), tool.description(), schema);
    if tool.only_reads() { described.with_annotations(ToolAnnotations::new().read_only(true)) } else { described }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("rota", env!("CARGO_PKG_VERSION")));
        if self.0.is_some() { info.with_instructions(INSTRUCTIONS) } else { info }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.iter().flat_map(|_| Tool::ALL).map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some((desk, tool)) = self.0.as_ref().zip(Tool::named(&request.name)) else {
            return Err(ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None));
        };
        let mut arguments = request.arguments.unwrap_or_default();
        arguments.shift_remove(GEMINIS_OWN_ARGUMENT);
        let call = desk.call(tool, Value::Object(arguments));
        // A call that the host gave up on must leave its answer for `wait`.
        match context.ct.run_until_cancelled(call).await {
            Some(Ok(text)) => Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            Some(Err(error)) => Ok(CallToolResult::error(vec![ContentBlock::text(reply::explain(&error))]).into()),
            None => Err(ErrorData::internal_error("the call was cancelled", None)),
        }
    }
}
