//! A stand-in for GitHub's search.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// Its address, and the token of each request. Every search finds these items.
pub fn finding(items: Value) -> (String, Arc<Mutex<Vec<Option<String>>>>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (url, tokens) = (format!("http://{}", server.server_addr()), Arc::new(Mutex::new(Vec::new())));
    let kept = tokens.clone();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let token = request.headers().iter().find(|it| it.field.equiv("authorization"));
            kept.lock().unwrap().push(token.map(|it| it.value.to_string()));
            request.respond(tiny_http::Response::from_string(json!({ "items": items }).to_string())).unwrap();
        }
    });
    (url, tokens)
}

/// The table for `assize.toml` under which a review has an issue to weigh, and so a Phase 0.
pub fn with_an_issue() -> String {
    let (url, _) = finding(json!([{ "number": 12, "title": "Reminders are sent twice" }]));
    format!("\n[github]\napi_url = '{url}'\nrepository = 'acme/shop'\n")
}
