//! A scripted model on loopback. It speaks every wire format, chosen by route, and refuses
//! what the real provider refuses.
//!
//! A model's name sets its habits: one with `no-tools` in it refuses tools, one with `picky`
//! refuses the optional parts of each format, and one with `reads-N` at its end reports that it
//! read no more than N tokens. One called `A-as-B` says that B answered. A key with `no-workspace` in it belongs to none.

mod anthropic;
mod chat;
mod clouds;
mod gemini;
mod http;
mod ollama;
mod responses;
mod rules;

use std::io::Cursor;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use self::clouds::Cloud;
use self::http::{Exchange, Headers};

/// The values of `api` in the configuration.
pub const APIS: [&str; 5] = ["anthropic", "openai-responses", "openai-chat", "gemini", "ollama"];

/// A valid request, in terms common to the formats.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub body: Value,
    /// All system and user text, in order.
    pub prompt: String,
    /// The answer's schema: from its field, or else from the prompt.
    pub schema: Value,
    pub tool_results: Vec<String>,
    /// PNG files, in order.
    pub images: Vec<Vec<u8>>,
    pub model: String,
    /// Whether the request lets the model call a tool.
    pub may_call_tools: bool,
    /// The key that came with it, from the header that its format uses.
    pub key: Option<String>,
    pub headers: Headers,
}

#[derive(Debug, Clone)]
pub enum Reply {
    Answer(Value),
    Text(String),
    ToolCall(&'static str, Value),
    /// The text is valid JSON, so only the stop reason gives it away.
    CutOff,
    Refusal,
    /// The provider's error for this status, asking for a retry in a few milliseconds.
    Status(u16),
    /// This status and this body, whatever the format.
    Raw(u16, Value),
    /// The 429 that no retry can get past.
    SpendCap,
    /// Nothing, until the client gives up.
    Hang,
    /// The reply ends after this long. A stream begins at once.
    After(Duration, Box<Reply>),
}

/// What a model did, once the replies that never reach one are set apart.
enum Output {
    Text(String),
    ToolCall(&'static str, Value),
    CutOff,
    Refusal,
}

const CUT_TEXT: &str = "{}";
const OUTPUT_TOKENS: u64 = 10;
const SIGNATURE: &str = "c2lnbmVk";

trait Format: Sync {
    fn key(&self, headers: &Headers) -> Option<String> {
        Some(headers.get("authorization")?.strip_prefix("Bearer ")?.to_owned())
    }

    /// Fills in the request from its body, or gives the message of a 400.
    fn read(&self, request: &mut Request, headers: &Headers) -> Result<(), String>;

    /// What is sent before the model has written anything, if the response is a stream.
    fn opening(&self, _request: &Request) -> Option<String> {
        None
    }

    fn respond(&self, request: &Request, output: Output) -> String;

    fn error(&self, status: u16, message: &str) -> Value;

    fn spend_cap(&self) -> Value;
}

struct State {
    script: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    key: Mutex<Option<String>>,
    requests: Mutex<Vec<Request>>,
    refusals: Mutex<Vec<String>>,
    stopped: AtomicBool,
}

pub struct ModelServer {
    address: SocketAddr,
    state: Arc<State>,
}

impl ModelServer {
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(State {
            script: Box::new(script),
            key: Mutex::default(),
            requests: Mutex::default(),
            refusals: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let server = Self { address: listener.local_addr().unwrap(), state: Arc::clone(&state) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.stopped.load(Ordering::SeqCst))
            {
                let state = Arc::clone(&state);
                thread::spawn(move || Exchange::read(stream).map(|exchange| state.serve(exchange)));
            }
        });
        server
    }

    /// Answers 401 to a request without this key.
    pub fn requiring_key(self, key: &str) -> Self {
        *self.state.key.lock().unwrap() = Some(key.to_owned());
        self
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests that reached the script, in the order of their arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }

    /// The errors given to requests that never reached the script.
    pub fn refusals(&self) -> Vec<String> {
        self.state.refusals.lock().unwrap().clone()
    }

    /// Configuration that gives every seat the model `test/scripted`. More tables may follow it.
    pub fn config(&self, api: &str) -> String {
        assert!(APIS.contains(&api), "{api} is not one of {APIS:?}");
        let base_url = self.url() + if api.starts_with("openai") { "/v1" } else { "" };
        format!(
            "[models]\ndefault = \"test/scripted\"\n\n[providers.test]\napi = \"{api}\"\nbase_url = \"{base_url}\"\n"
        )
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    fn serve(&self, mut exchange: Exchange) {
        let body: Value = serde_json::from_slice(&exchange.body).unwrap_or_default();
        let mut model = rules::text(&body["model"]).to_owned();
        let cloud = Cloud::at(&exchange.path);
        let format: &dyn Format = match exchange.path.as_str() {
            "/v1/messages" => &anthropic::Messages,
            "/v1/responses" => &responses::Responses,
            "/v1/chat/completions" => &chat::Chat,
            "/api/chat" => &ollama::Ollama,
            "/api/show" => return exchange.send(200, &ollama::card(&model)),
            path => match (&cloud, gemini::model_in(path)) {
                (Some((cloud, named)), _) => {
                    model = named.clone().unwrap_or(model);
                    cloud as &dyn Format
                }
                (None, Some(name)) => {
                    name.clone_into(&mut model);
                    &gemini::Gemini
                }
                (None, None) => return exchange.send(404, &json!({"error": "no such route"})),
            },
        };
        let (key, headers) = (format.key(&exchange.headers), exchange.headers.clone());
        let mut request = Request { body, model, key, headers, ..Request::default() };
        if let Err((status, message)) = self.admit(format, &mut request, &exchange.headers) {
            self.refusals.lock().unwrap().push(message.clone());
            return exchange.send(status, &format.error(status, &message));
        }
        self.requests.lock().unwrap().push(request.clone());

        let (mut reply, mut delay) = ((self.script)(&request), Duration::ZERO);
        let result = loop {
            break match reply {
                Reply::After(more, inner) => {
                    (reply, delay) = (*inner, delay + more);
                    continue;
                }
                Reply::Hang => return exchange.wait_for_close(),
                Reply::Status(status) => {
                    Err((status, format.error(status, &format!("scripted error {status}"))))
                }
                Reply::Raw(status, body) => Err((status, body)),
                Reply::SpendCap => Err((429, format.spend_cap())),
                Reply::Answer(answer) => Ok(Output::Text(answer.to_string())),
                Reply::Text(text) => Ok(Output::Text(text)),
                Reply::ToolCall(name, arguments) => Ok(Output::ToolCall(name, arguments)),
                Reply::CutOff => Ok(Output::CutOff),
                Reply::Refusal => Ok(Output::Refusal),
            };
        };
        if let Some(opening) = format.opening(&request).filter(|_| result.is_ok()) {
            exchange.write(200, "text/event-stream", &opening);
        }
        thread::sleep(delay);
        match result {
            Ok(output) => exchange.write(200, "application/json", &format.respond(&request, output)),
            Err((status, body)) => exchange.send(status, &body),
        }
    }

    fn admit(
        &self,
        format: &dyn Format,
        request: &mut Request,
        headers: &Headers,
    ) -> Result<(), (u16, String)> {
        let wanted = self.key.lock().unwrap().clone();
        if wanted.is_some() && wanted != request.key {
            return Err((
                401,
                format!("Incorrect API key provided: {}", request.key.as_deref().unwrap_or("")),
            ));
        }
        rules::common(request, headers)
            .and_then(|()| format.read(request, headers))
            .map_err(|why| (400, why))?;
        if request.schema.is_null() {
            request.schema = rules::schema_in(&request.prompt);
        }
        Ok(())
    }
}

impl Request {
    fn add_text(&mut self, text: &str) {
        self.prompt.push_str(text);
        self.prompt.push('\n');
    }

    /// Gives the image's size.
    fn add_image(&mut self, base64: &str) -> Result<(u32, u32), String> {
        let png = BASE64.decode(base64).map_err(|_| "an image is not in base64")?;
        let size =
            png::Decoder::new(Cursor::new(&png)).read_info().map_err(|_| "an image is no PNG")?.info().size();
        self.images.push(png);
        Ok(size)
    }

    fn add_image_at(&mut self, url: &Value) -> Result<(), String> {
        self.add_image(
            rules::text(url).strip_prefix("data:image/png;base64,").ok_or("an image's URL is invalid")?,
        )
        .map(drop)
    }

    /// Four bytes a token, and at least one a word.
    fn input_tokens(&self) -> usize {
        let texts = self.tool_results.iter().chain([&self.prompt]);
        let all = texts.map(|text| text.len().div_ceil(4).max(text.split_whitespace().count())).sum();
        self.model.split_once("reads-").map_or(all, |(_, most)| all.min(most.parse().unwrap()))
    }

    /// Hosted providers resolve a name to a dated one.
    fn reported_model(&self) -> String {
        let model = self.model.split_once("-as-").map_or(&*self.model, |(_, other)| other);
        if model.contains('@') { model.replace('@', "-") } else { format!("{model}-20260101") }
    }

    fn next_call_id(&self) -> String {
        format!("call_{}", self.tool_results.len())
    }
}
