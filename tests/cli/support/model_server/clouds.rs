//! The clouds, each with its own address, credentials and restrictions around one of the formats.
//! A request names the cloud's host as the first part of its path.

use regex::Regex;
use serde_json::{Value, json};

use super::anthropic::Messages;
use super::chat::Chat;
use super::responses::Responses;
use super::rules::{require, text};
use super::{Format, Headers, Output, Request};

const VERTEX: &str = r"aiplatform\.googleapis\.com/v1/projects/[\w-]+/locations/global";

#[derive(Clone, Copy, PartialEq)]
pub enum Cloud {
    AzureOpenai,
    /// A deployment that is hosted on Azure.
    Foundry,
    Bedrock,
    /// In an organisation whose policy allows no structured outputs.
    VertexClaude,
    VertexGemini,
    /// Routed to Claude on Foundry.
    OpenRouter,
}

impl Cloud {
    /// With the model, if the address names it.
    pub fn at(path: &str) -> Option<(Self, Option<String>)> {
        let routes = [
            (Self::AzureOpenai, r"[\w-]+\.openai\.azure\.com/openai/v1/responses".to_owned()),
            (Self::Foundry, r"[\w-]+\.services\.ai\.azure\.com/anthropic/v1/messages".to_owned()),
            (Self::Bedrock, r"bedrock-mantle\.\w+-\w+-\d\.api\.aws/anthropic/v1/messages".to_owned()),
            (Self::VertexClaude, format!(r"{VERTEX}/publishers/anthropic/models/([\w@-]+):streamRawPredict")),
            (Self::VertexGemini, format!("{VERTEX}/endpoints/openapi/chat/completions")),
            (Self::OpenRouter, r"openrouter\.ai/api/v1/chat/completions".to_owned()),
        ];
        routes.into_iter().find_map(|(cloud, route)| {
            let found = Regex::new(&format!("^/{route}$")).unwrap().captures(path)?;
            Some((cloud, found.get(1).map(|model| model.as_str().to_owned())))
        })
    }

    fn format(self) -> &'static dyn Format {
        match self {
            Self::AzureOpenai => &Responses,
            Self::Foundry | Self::Bedrock | Self::VertexClaude => &Messages,
            Self::VertexGemini | Self::OpenRouter => &Chat,
        }
    }
}

impl Format for Cloud {
    fn key(&self, headers: &Headers) -> Option<String> {
        let (bearer, named) = (Chat.key(headers), |name: &str| headers.get(name).cloned());
        match self {
            Self::AzureOpenai => bearer.or(named("api-key")),
            Self::Foundry => named("x-api-key").or(named("api-key")).or(bearer),
            Self::Bedrock => named("x-api-key"),
            Self::VertexClaude | Self::VertexGemini | Self::OpenRouter => bearer,
        }
    }

    fn read(&self, request: &mut Request, headers: &Headers) -> Result<(), String> {
        let (mut headers, model) = (headers.clone(), request.model.clone());
        let is_free = ["output_config", "response_format"].iter().all(|field| request.body[field].is_null());
        match self {
            Self::AzureOpenai => require(!model.contains('/'), "The API deployment does not exist.")?,
            Self::Foundry => require(is_free, "structured_outputs not supported in your workspace.")?,
            Self::Bedrock => {
                require(model.starts_with("anthropic."), "The provided model identifier is invalid.")?;
                require(is_free, "output_config.format: Extra inputs are not permitted")?;
            }
            Self::VertexClaude => {
                require(request.body["model"].is_null(), "model: Extra inputs are not permitted")?;
                let version = request.body.as_object_mut().unwrap().shift_remove("anthropic_version");
                require(version == Some(json!("vertex-2023-10-16")), "anthropic_version: Field required")?;
                headers.insert("anthropic-version".into(), text(&version.unwrap()).into());
                require(
                    is_free,
                    "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated for \
                     `projects/1` attempting to use a disallowed feature structured_outputs",
                )?;
            }
            Self::VertexGemini => require(model.starts_with("google/"), "expected '<publisher>/<model>'")?,
            Self::OpenRouter => {
                require(model.contains('/'), "that is not a valid model ID")?;
                require(is_free, "structured_outputs not supported in your workspace.")?;
            }
        }
        self.format().read(request, &headers)
    }

    fn opening(&self, request: &Request) -> Option<String> {
        self.format().opening(request)
    }

    fn respond(&self, request: &Request, output: Output) -> String {
        self.format().respond(request, output)
    }

    fn error(&self, status: u16, message: &str) -> Value {
        match self {
            Self::VertexClaude | Self::VertexGemini => {
                json!([{"error": {"code": status, "message": message}}])
            }
            Self::OpenRouter => {
                let metadata =
                    json!({"provider_name": "Azure", "raw": Messages.error(status, message).to_string()});
                json!({"error": {"code": status, "message": "Provider returned error", "metadata": metadata}})
            }
            _ => self.format().error(status, message),
        }
    }

    fn spend_cap(&self) -> Value {
        self.format().spend_cap()
    }
}
