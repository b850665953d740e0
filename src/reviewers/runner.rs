//! Drives a review until it has nothing left to ask.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use futures_util::StreamExt as _;
use futures_util::future::{AbortHandle, abortable};
use futures_util::stream::FuturesUnordered;
use tokio::sync::Semaphore;

use super::attempt::{Attempt, Ended};
use super::client::{Account, Budget, Client};
use super::conversation::Conversation;
use super::fault::{Fault, Kind};
use super::panel::{Backend, Model, Panel};
use super::programs::Run;
use super::prompt::{estimate_json, estimate_tokens};
use crate::base::interrupt::Interrupt;
use crate::engine::progress::{Event, Progress};
use crate::engine::{Assignment, Assignments, Brief, Driver, ToolSpec, Toolbox};

struct Runner<'a> {
    panel: &'a Panel,
    /// Borrowed only between awaits, on the one thread that runs every seat.
    review: RefCell<&'a mut dyn Assignments>,
    toolbox: Arc<dyn Toolbox>,
    tools: Vec<ToolSpec>,
    progress: &'a dyn Progress,
    budget: &'a Budget,
    /// By `PROVIDER/NAME`.
    clients: BTreeMap<&'a str, Client<'a>>,
    slots: Semaphore,
    provider_slots: BTreeMap<&'a str, Semaphore>,
}

impl Driver for Panel {
    fn run(&self, assignments: &mut dyn Assignments, progress: &dyn Progress) -> Result<()> {
        run(self, assignments, progress)
    }

    fn models(&self) -> Vec<&str> {
        self.all_models().map(|model| model.name.as_str()).collect()
    }

    fn is_explicit(&self) -> bool {
        self.is_explicit
    }
}

fn run(panel: &Panel, review: &mut dyn Assignments, progress: &dyn Progress) -> Result<()> {
    let toolbox = review.tools();
    let budget = Budget { limits: panel.limits, spent: Cell::default(), longest_brief: Cell::default() };
    let runner = Runner {
        panel,
        review: RefCell::new(review),
        tools: toolbox.specs(),
        toolbox,
        progress,
        budget: &budget,
        clients: (panel.all_models())
            .filter_map(|model| {
                Some((&*model.name, Client::new(model.server()?, &model.name, &model.id, &budget)))
            })
            .collect(),
        slots: Semaphore::new(panel.limits.concurrency.get().into()),
        provider_slots: (panel.all_models())
            .filter_map(|model| model.quota().map(|(provider, seats)| (provider, Semaphore::new(seats))))
            .collect(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context("cannot start the network runtime")?;
    let result = runtime.block_on(runner.unless_interrupted(runner.drive()));
    // A stuck name lookup or tool must not keep the result waiting.
    runtime.shutdown_background();
    result
}

impl Runner<'_> {
    /// Ctrl-C does not reach a program, which is in a process group of its own. Dropping its work ends it.
    async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.panel.all_models().all(|model| model.server().is_some()) {
            return work.await;
        }
        let interrupt = Interrupt::guard();
        tokio::select! {
            result = work => result,
            result = interrupt.wait() => result.map_err(|why| anyhow!("{why}; run again to continue")),
        }
    }

    async fn drive(&self) -> Result<()> {
        let mut started = HashMap::<String, AbortHandle>::new();
        let mut running = FuturesUnordered::new();
        loop {
            let mut open_ids = HashSet::new();
            let mut is_new = |id: &str| open_ids.insert(id.to_owned()) && !started.contains_key(id);
            let fresh = self.review.borrow().further_assignments(&mut is_new)?;
            for assignment in fresh {
                self.note_size(&assignment);
                self.progress.report(&assignment, Event::Queued);
                let id = assignment.id.clone();
                let (work, handle) = abortable(self.fill(assignment));
                started.insert(id, handle);
                running.push(work);
            }
            // An answer that the review no longer wants is not worth waiting or paying for.
            started.extract_if(|id, _| !open_ids.contains(id)).for_each(|(_, handle)| handle.abort());
            match running.next().await {
                Some(Ok(filled)) => filled?,
                Some(Err(_withdrawn)) => {}
                None => return Ok(()),
            }
        }
    }

    fn note_size(&self, Assignment { brief, .. }: &Assignment) {
        let texts = [&brief.rules, &brief.shared, &brief.excerpts, &brief.own];
        let tokens =
            texts.into_iter().map(|text| estimate_tokens(text)).sum::<u64>() + estimate_json(&brief.schema);
        self.budget.longest_brief.update(|longest| longest.max(tokens));
    }

    /// Tries the seat's models in order, until the review stores an answer.
    async fn fill(&self, assignment: Assignment) -> Result<()> {
        let report = |event: Event<'_>| self.progress.report(&assignment, event);
        let account = Account { usage: Cell::default(), report: &report };
        let mut reasons: Vec<String> = Vec::new();
        let mut is_too_long = false;
        let models = self.panel.models_of(&assignment.seat);
        for (place, model) in models.iter().enumerate() {
            if let Some(reason) = reasons.last() {
                report(Event::Notice(&format!("{reason}; falling back to {}", model.name)));
            }
            match self.ask(model, &assignment, &account).await {
                Ok(summary) => {
                    report(Event::Answered(&summary));
                    return Ok(());
                }
                Err(Ended::Model(fault)) => {
                    if place + 1 < models.len() {
                        self.review.borrow_mut().record_fallback(&model.name, &fault.reason)?;
                    }
                    is_too_long |= fault.kind == Kind::TooLong;
                    reasons.push(format!("{}: {}", model.name, fault.reason));
                }
                Err(Ended::Review(error)) => return Err(error),
            }
        }
        if is_too_long && self.review.borrow_mut().split(&assignment.id, account.usage.get())? {
            report(Event::Answered("too long for the model, and split"));
            return Ok(());
        }
        let reason =
            if models.is_empty() { Panel::no_model(&assignment.seat) } else { reasons.join("; then ") };
        self.review.borrow_mut().record_failure(&assignment.id, &reason, account.usage.get())?;
        report(Event::Failed(&reason));
        Ok(())
    }

    async fn ask(
        &self,
        model: &Model,
        assignment: &Assignment,
        account: &Account<'_>,
    ) -> Result<String, Ended> {
        if let Some(reason) = model.unavailable() {
            return Err(Fault::fatal(reason).into());
        }
        // The provider's slot comes first, so that its queue holds up no seat of another provider.
        // Both are kept for the whole conversation, which a local server then has in its cache.
        let _provider_slot = match model.quota().and_then(|(provider, _)| self.provider_slots.get(provider)) {
            Some(slots) => Some(slots.acquire().await),
            None => None,
        };
        let _slot = self.slots.acquire().await;
        // Made only now, so that no more images are in memory than seats are at work.
        let pictures = self.review.borrow().pictures(&assignment.id, &model.name).map_err(Ended::Review)?;
        let brief = &Brief { pictures, ..assignment.brief.clone() };
        let submit = &|submission| self.review.borrow_mut().submit(&assignment.id, submission);
        let attempt = &Attempt { name: &model.name, account, submit, is_repair: Cell::new(false) };
        if let Backend::Program(program) = &model.backend {
            let (toolbox, workspace, budget) = (&self.toolbox, self.toolbox.workspace(), self.budget);
            return Run { program, model, brief, toolbox, workspace, budget, attempt }.conduct().await;
        }
        let conversation = Conversation {
            client: self.clients.get(&*model.name).ok_or_else(|| Fault::fatal("it has no client"))?,
            brief,
            toolbox: &self.toolbox,
            tools: &self.tools,
            tool_turns: self.panel.limits.tool_turns,
            attempt,
        };
        conversation.conduct().await
    }
}
