//! One model during one run: its requests, their retries, and what it turned out to support.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::cache::CacheGate;
use super::connection::Connection;
use super::fault::{self, Fault, Feature, Kind};
use super::prompt::{Prompt, Room, estimate_json};
use super::provider::Provider;
use super::settings::{Api, Limits};
use super::wire::{Call, Response, Stop, ollama};
use crate::engine::Usage;
use crate::engine::progress::Event;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// Limit: The wait between tries, if the server names none. It starts at half a second and doubles up to this.
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// Limit: A wait that a server asks for. With a longer one, the next fallback is tried.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);

/// What the clients of a run share.
pub struct Budget {
    pub limits: Limits,
    pub spent: Cell<Usage>,
    /// The size of the longest brief so far, in tokens.
    pub longest_brief: Cell<u64>,
}

impl Budget {
    pub fn check(&self) -> Result<(), Fault> {
        let (spent, budget) = (self.spent.get(), self.limits.token_budget.get());
        if spent.input_tokens.saturating_add(spent.output_tokens) >= budget {
            return Err(Fault::fatal(format!(
                "the token budget of {budget} is spent; run again to continue, or raise token_budget in [limits]"
            )));
        }
        Ok(())
    }
}

/// Where one assignment's cost and news go.
pub struct Account<'a> {
    pub usage: Cell<Usage>,
    pub report: &'a dyn Fn(Event<'_>),
}

/// One request of a conversation.
pub struct Turn<'a> {
    pub prompt: &'a Prompt<'a>,
    /// The messages after the first, in the wire format.
    pub history: &'a [Value],
    pub may_call_tools: bool,
}

impl Turn<'_> {
    pub fn tokens(&self) -> u64 {
        self.prompt.tokens() + self.history.iter().map(estimate_json).sum::<u64>()
    }
}

pub struct Client<'a> {
    pub provider: &'a Provider,
    /// `PROVIDER/NAME`.
    pub name: &'a str,
    model: &'a str,
    budget: &'a Budget,
    connection: OnceCell<Result<Connection, Fault>>,
    context: OnceCell<Result<Option<u64>, Fault>>,
    unsupported: RefCell<Vec<Feature>>,
    /// Ollama's `num_ctx`. It only grows, since every change reloads the model.
    window: Cell<u64>,
    cache: CacheGate,
}

impl<'a> Client<'a> {
    pub fn new(provider: &'a Provider, name: &'a str, model: &'a str, budget: &'a Budget) -> Self {
        Self {
            provider,
            name,
            model,
            budget,
            connection: OnceCell::new(),
            context: OnceCell::new(),
            unsupported: RefCell::new(if provider.tools { vec![] } else { vec![Feature::Tools] }),
            window: Cell::new(0),
            cache: CacheGate::default(),
        }
    }

    /// True until the configuration or the server says otherwise. Ask [`Self::room`] first.
    pub fn takes(&self, feature: Feature) -> bool {
        !self.unsupported.borrow().contains(&feature)
    }

    pub async fn room(&self, account: &Account<'_>) -> Result<Room, Fault> {
        Ok(Room::new(self.context(account).await?, &self.budget.limits))
    }

    async fn context(&self, account: &Account<'_>) -> Result<Option<u64>, Fault> {
        let find = || async {
            if self.provider.api != Api::Ollama {
                return Ok(self.provider.context_tokens);
            }
            let (connection, question) = (self.connection().await?, json!({"model": self.model}));
            let show = || async { connection.post(&ollama::show_route(), &question, ()).await };
            let card = ollama::Card::read(&self.with_retries(account, show).await?);
            if !card.tools {
                self.unsupported.borrow_mut().push(Feature::Tools);
            }
            let known = card.context.into_iter().chain(self.provider.context_tokens).min();
            Ok(Some(known.unwrap_or(ollama::ASSUMED_CONTEXT)))
        };
        self.context.get_or_init(find).await.clone()
    }

    async fn connection(&self) -> Result<&Connection, Fault> {
        let open = || async {
            Connection::new(self.provider, self.budget.limits.timeout())
                .map_err(|error| Fault::fatal(format!("{error:#}")))
        };
        self.connection.get_or_init(open).await.as_ref().map_err(Clone::clone)
    }

    /// Sends a turn, leaving out any optional feature that the server refuses, and charges it.
    pub async fn send(&self, turn: &Turn<'_>, account: &Account<'_>) -> Result<Response, Fault> {
        let (context, input_tokens) = (self.context(account).await?, turn.tokens());
        let room = Room::new(context, &self.budget.limits);
        if let Some(reason) = room.refusal(input_tokens, self.provider) {
            return Err(Fault { kind: Kind::TooLong, reason });
        }
        let ceiling = context.filter(|_| self.provider.api == Api::Ollama).unwrap_or(0);
        let job = self.budget.longest_brief.get().max(turn.prompt.tokens());
        let mut wanted =
            ollama::window(job, input_tokens, turn.prompt.access, self.budget.limits.output_tokens());
        loop {
            self.window.set(self.window.get().max(wanted).min(ceiling));
            let unsupported = self.unsupported.borrow().clone();
            let call = Call {
                model: self.model,
                prompt: turn.prompt,
                history: turn.history,
                may_call_tools: turn.may_call_tools,
                max_output_tokens: room.for_answer(input_tokens),
                window: self.window.get(),
                unsupported: &unsupported,
            };
            let fault = match self.with_retries(account, || self.send_once(&call, account)).await {
                Ok(response) => return self.settle(response, turn, account),
                Err(fault) => fault,
            };
            match fault.kind {
                Kind::Unsupported(feature) if !unsupported.contains(&feature) => {
                    self.unsupported.borrow_mut().push(feature);
                    if feature == Feature::Tools {
                        return Err(fault);
                    }
                }
                // The estimate was too low, and the model has more to give.
                Kind::TooLong if call.window < ceiling => wanted = call.window.saturating_mul(2),
                _ => return Err(fault),
            }
        }
    }

    async fn send_once(&self, call: &Call<'_>, account: &Account<'_>) -> Result<Response, Fault> {
        let (wire, connection) = (self.provider.api.wire(), self.connection().await?);
        let lead = match wire.cache_minimum(self.model) {
            Some(minimum) if call.history.is_empty() && call.prompt.prefix_tokens() >= minimum => {
                self.cache.enter(call.prompt.prefix_digest()).await
            }
            _ => None,
        };
        self.budget.check()?;
        (account.report)(Event::Asking(self.name));
        let body = connection.post(&wire.route(self.model), &wire.body(call), lead).await?;
        wire.read(&body, call).map_err(|fault| {
            Fault::from_status_in(&body, self.provider)
                .unwrap_or_else(|| Fault { reason: fault::quote(&fault.reason, self.provider), ..fault })
        })
    }

    /// Charges a response, and refuses one whose prompt the server cut without saying so.
    fn settle(&self, response: Response, turn: &Turn<'_>, account: &Account<'_>) -> Result<Response, Fault> {
        let mut usage = response.usage;
        let read = usage.input_tokens;
        if read == 0 {
            // The budget must also hold for a server that reports nothing.
            usage.input_tokens = turn.tokens();
            usage.output_tokens = usage.output_tokens.max(response.messages.iter().map(estimate_json).sum());
        }
        if response.stop == Stop::Finished && !response.tool_calls.is_empty() {
            usage.tool_turns = 1;
        } else {
            usage.calls = 1;
        }
        for total in [&account.usage, &self.budget.spent] {
            let mut sum = total.get();
            sum += usage;
            total.set(sum);
        }
        // Ollama's own API is told not to cut, and its count can leave out what it had cached.
        let words = turn.prompt.fewest_tokens();
        if self.provider.api != Api::Ollama && (1..words).contains(&read) {
            let reason = format!(
                "the server cut the prompt: it read {read} tokens of {words} words. Raise its context size \
                 (for Ollama, use api = \"ollama\")"
            );
            return Err(Fault { kind: Kind::TooLong, reason });
        }
        Ok(response)
    }

    async fn with_retries<T, F>(&self, account: &Account<'_>, attempt: impl Fn() -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let mut retries = 0;
        loop {
            let (asked, reason) = match attempt().await {
                Err(Fault { kind: Kind::Passing(asked), reason }) => (asked, reason),
                result => return result,
            };
            let wait = asked.unwrap_or_else(|| backoff(retries));
            if wait > LONGEST_RETRY_AFTER {
                return Err(Fault::fatal(format!("{reason}; try again in {} s", wait.as_secs())));
            }
            if retries >= self.budget.limits.retries {
                let tries = u32::from(retries) + 1;
                return Err(Fault::fatal(format!("{reason} (try {tries} of {tries}); run again later")));
            }
            retries += 1;
            (account.report)(Event::Notice(&format!("{reason}; retrying in {:.1} s", wait.as_secs_f64())));
            tokio::time::sleep(wait).await;
        }
    }
}

/// Doubles each time, less up to a quarter so that seats that failed together do not return together.
fn backoff(retries: u8) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(retries.into())).min(LONGEST_BACKOFF);
    full.mul_f64(1.0 - fastrand::f64() / 4.0)
}
