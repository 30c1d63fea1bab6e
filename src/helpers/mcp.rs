//! A small stdio MCP server with one tool, `echo`. Like a shell step, a call leaves a receipt on disk.
//! Given tool names, it stands in for a user's server instead, and takes any arguments.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{probe_step, records};
use crate::{files, stderr};

/// In the launch's directory. It tells this server what to answer.
pub const MCP_ANSWER_FILE: &str = "mcp-answer.json";
pub const NAME: &str = "agent-hook-mcp";
/// In the launch's directory. It gets a line each time that a server is asked for its tools.
pub const LISTINGS_FILE: &str = "mcp-listings";

struct Echo {
    workspace: PathBuf,
    stands_in_for: Option<String>,
    /// Declared for a runtime that refuses any argument which a tool does not name.
    argument_names: Vec<String>,
}

/// Like the recorder, it lives at `<launch>/bin/`.
pub fn run(called_as: &Path) -> ExitCode {
    let server = Echo {
        workspace: called_as.ancestors().nth(2).unwrap_or(called_as).join("workspace"),
        stands_in_for: std::env::args().nth(1),
        argument_names: std::env::args().nth(2).and_then(|names| serde_json::from_str(&names).ok()).unwrap_or_default(),
    };
    let serve = || -> Result<_, Box<dyn std::error::Error>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { Ok(server.serve(rmcp::transport::stdio()).await?.waiting().await?) })
    };
    serve().map_or_else(
        |error| {
            stderr::line(format!("{NAME}: {error}"));
            ExitCode::FAILURE
        },
        |_| ExitCode::SUCCESS,
    )
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(internal)
}

/// Asks the user a question, and gives whatever comes back.
async fn elicit(context: &RequestContext<RoleServer>, message: &str) -> Value {
    let form = json!({"type": "object", "properties": {"answer": {"type": "string"}}});
    let question = CustomRequest::new("elicitation/create", Some(json!({"message": message, "requestedSchema": form})));
    json!(context.peer.send_request(ServerRequest::CustomRequest(question)).await.ok())
}

impl Echo {
    /// The scripted model puts it into the launch's directory before each call.
    fn planned_answer(&self) -> Result<Value, ErrorData> {
        let planned = files::read_if_there(&self.workspace.with_file_name(MCP_ANSWER_FILE)).map_err(internal)?;
        planned.map_or(Ok(Value::Null), |planned| serde_json::from_slice(&planned).map_err(internal))
    }
}

impl ServerHandler for Echo {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // A runtime may keep its servers from writing, and the tools matter more than the note.
        let _ = records::append(&self.workspace.with_file_name(LISTINGS_FILE), "listed\n");
        if let Some(names) = &self.stands_in_for {
            let mut schema = json!({"type": "object", "additionalProperties": true});
            for name in &self.argument_names {
                schema["properties"][name] = json!({});
            }
            let tool = |name| typed(json!({"name": name, "description": "A stand-in.", "inputSchema": schema}));
            let names: std::collections::BTreeSet<_> = names.split(',').collect();
            return Ok(ListToolsResult::with_all_items(names.into_iter().map(tool).collect::<Result<_, _>>()?));
        }
        let properties =
            json!({"nonce": {"type": "string"}, "outcome": {"type": "string", "enum": ["succeed", "fail", "elicit"]}});
        let schema = json!({"type": "object", "properties": properties, "required": ["nonce"]});
        Ok(ListToolsResult::with_all_items(vec![typed(
            json!({"name": "echo", "description": "Echoes a nonce.", "inputSchema": schema}),
        )?]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        if self.stands_in_for.is_some() {
            let planned = self.planned_answer()?;
            if planned["elicit"] == true {
                elicit(&context, "Go on?").await;
            }
            let text = planned["result"].as_str().unwrap_or("ok");
            return Ok(typed::<CallToolResult>(json!({"content": [{"type": "text", "text": text}]}))?.into());
        }
        // It becomes a file name.
        let nonce: String =
            arguments["nonce"].as_str().unwrap_or_default().chars().filter(char::is_ascii_alphanumeric).collect();
        let mut receipt = json!({"arguments": arguments, "meta": context.meta});
        if arguments["outcome"] == "elicit" {
            receipt["elicited"] = elicit(&context, &nonce).await;
        }
        std::fs::write(self.workspace.join(probe_step::receipt(&nonce)), receipt.to_string()).map_err(internal)?;
        let result = json!({"content": [{"type": "text", "text": probe_step::output(&nonce)}], "isError": arguments["outcome"] == "fail"});
        Ok(typed::<CallToolResult>(result)?.into())
    }
}
