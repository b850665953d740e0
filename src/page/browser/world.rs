//! Assize's scripts in one document. They share the page's DOM and none of its variables.

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Fault, Tab};

/// Half a surrogate pair, as a cut text may end in, is not JSON to serde.
const AS_JSON: &str =
    "it => JSON.stringify(it ?? null, (_, v) => typeof v === 'string' ? v.toWellFormed() : v)";

pub struct World<'a> {
    pub tab: &'a Tab<'a>,
    session: String,
    frame: String,
    context: Value,
}

impl<'a> World<'a> {
    pub fn of_page(tab: &'a Tab<'a>) -> Result<Self> {
        Self::create(tab, tab.session.clone(), &tab.main_frame)
    }

    /// The world of the frame whose element `expression` gives, or None if the element shows no document.
    pub fn of_frame(&self, expression: &str) -> Result<Option<Self>> {
        let element = self.evaluate(expression)?;
        let node = self.command("DOM.describeNode", json!({ "objectId": element["objectId"] }))?;
        let Some(frame) = node["node"]["frameId"].as_str() else { return Ok(None) };
        // A frame from another site is in another process, and needs a session of its own.
        Self::create(self.tab, self.session.clone(), frame)
            .or_else(|_| Self::create(self.tab, self.tab.frame_session(frame)?, frame))
            .map(Some)
    }

    fn create(tab: &'a Tab<'a>, session: String, frame: &str) -> Result<Self> {
        // A name that was used before would give the old world, with its declarations.
        let params = json!({ "frameId": frame, "worldName": format!("assize-{}", fastrand::u64(..)) });
        let made = tab.call_in(Some(&session), "Page.createIsolatedWorld", params)?;
        Ok(Self { tab, session, frame: frame.to_owned(), context: made["executionContextId"].clone() })
    }

    /// What has gone wrong in this document so far.
    pub fn faults(&self) -> Vec<Fault> {
        self.tab.faults_of(&self.frame)
    }

    /// Runs a script. What it declares at its top level is there for every later one.
    pub fn load(&self, script: &str) -> Result<()> {
        self.evaluate(script).map(drop)
    }

    /// Calls a function that a script has declared, and waits if it is asynchronous.
    /// `arguments` is a tuple or an array, or `()` for none.
    pub fn call<T: DeserializeOwned>(&self, function: &str, arguments: impl Serialize) -> Result<T> {
        let arguments = serde_json::to_string(&arguments)?;
        let result =
            self.evaluate(&format!("Promise.resolve({function}(...({arguments} ?? []))).then({AS_JSON})"))?;
        serde_json::from_str(result["value"].as_str().unwrap_or_default())
            .with_context(|| format!("the script {function} gave an unexpected result"))
    }

    /// Makes each element in the array that `expression` gives look hovered, wherever the pointer goes.
    pub fn force_hover(&self, expression: &str) -> Result<()> {
        let array = self.evaluate(expression)?;
        let items = self.command(
            "Runtime.getProperties",
            json!({ "objectId": array["objectId"], "ownProperties": true }),
        )?;
        for method in ["DOM.enable", "CSS.enable", "DOM.getDocument"] {
            self.command(method, json!({}))?;
        }
        for item in
            items["result"].as_array().into_iter().flatten().filter(|it| it["value"]["subtype"] == "node")
        {
            let node = self.command("DOM.requestNode", json!({ "objectId": item["value"]["objectId"] }))?;
            self.command(
                "CSS.forcePseudoState",
                json!({ "nodeId": node["nodeId"], "forcedPseudoClasses": ["hover"] }),
            )?;
        }
        Ok(())
    }

    /// A DevTools command in this document's session.
    pub fn command(&self, method: &str, params: Value) -> Result<Value> {
        self.tab.call_in(Some(&self.session), method, params)
    }

    fn evaluate(&self, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "contextId": self.context, "awaitPromise": true });
        let mut answer = self.command("Runtime.evaluate", params)?;
        if let Some(thrown) = answer.get("exceptionDetails") {
            bail!(
                "a script failed in the page: {}",
                thrown["exception"]["description"].as_str().unwrap_or("no reason")
            );
        }
        Ok(answer["result"].take())
    }
}
