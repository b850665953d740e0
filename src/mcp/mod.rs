//! The MCP server: a delegated review, the rules and the gate, as tools on standard input and output.

mod bounds;
mod capture;
pub mod tools;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ImageContent, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};
use serde_json::json;
use tools::{Answer, Tool};

use crate::base::{Repo, escape};

/// How long a call that is under way may still take once the client has gone.
const GRACE: Duration = Duration::from_secs(5);

/// Serves one client, until it closes standard input.
pub fn serve(repo: &Repo) -> Result<()> {
    // Paths are read from the current folder, and a client cannot know which that is.
    std::env::set_current_dir(repo.root()).context("cannot enter the repository")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match (Server { tools: tools::all().into() }).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).context("the MCP server stopped"),
            // The client has gone, from either end of the pipe.
            Err(
                ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::TransportError { .. },
            ) => Ok(()),
            Err(error) => Err(error).context("this command is for an MCP client to start"),
        }
    });
    runtime.shutdown_timeout(GRACE);
    served
}

struct Server {
    tools: Arc<[Tool]>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("assize", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.md"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.listing.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(run) = self.tools.iter().find(|tool| tool.listing.name == request.name).map(|tool| tool.run)
        else {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.listing.name.as_ref()).collect();
            let message = format!("there is no such tool; the tools are {}", names.join(", "));
            return Err(ErrorData::invalid_params(message, None));
        };
        // The tools wait for locks and for git, and research starts a runtime of its own.
        let output = tokio::task::spawn_blocking(move || run(request.arguments.unwrap_or_default())).await;
        Ok(result(output.unwrap_or_else(|error| Err(error.into()))).into())
    }
}

fn result(output: Result<Answer>) -> CallToolResult {
    match output {
        Ok(Answer::Document(document)) => CallToolResult::structured(bounds::document(document)),
        Ok(Answer::Brief(text, images)) => {
            let images = images.into_iter().flat_map(|(name, png)| {
                let mut image = ImageContent::new(png, "image/png");
                // Codex shrinks an image unless it is told this.
                image.meta = serde_json::from_value(json!({ "codex/imageDetail": "original" })).ok();
                [ContentBlock::text(format!("The image of {name}:")), ContentBlock::Image(image)]
            });
            CallToolResult::success([ContentBlock::text(text)].into_iter().chain(images).collect())
        }
        Err(error) => {
            let message =
                escape::terminal(&crate::base::secrets::address::mask_addresses(&wording::error(&error)));
            CallToolResult::error(vec![ContentBlock::text(bounds::message(&message))])
        }
    }
}
