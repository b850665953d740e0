//! A brief as a prompt that fits a model. The subject is never cut to make it fit.

use super::provider::Provider;
use super::settings::Limits;
use crate::base::Digest;
use crate::engine::{Brief, ToolSpec};

/// Limit: The least room for an answer, in tokens of 3.5 ASCII characters or 1 other. A prompt that leaves less is
/// refused, never cut.
const LEAST_ANSWER_TOKENS: u64 = 1024;
/// Limit: The room that excerpts and tool results must leave, in tokens. They are left out, and the model is told.
const AMPLE_ANSWER_TOKENS: u64 = 2048;
/// What a chat template adds around the messages.
const TEMPLATE_TOKENS: u64 = 32;

const SCHEMA_HEADING: &str = "Your answer is one JSON object and nothing else. It follows this JSON Schema:";
const EXCERPTS_LEFT_OUT: &str = "The files that the subject cites do not fit in this prompt, and you cannot \
                                 read them. Make no claim about what they contain.";

/// How a reviewer sees the repository, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Tools,
    Excerpts,
    /// The excerpts did not fit.
    Nothing,
}

/// The space that a model has for a prompt and its answer.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    /// `None` if only the server knows.
    context: Option<u64>,
    max_output: u64,
}

impl Room {
    pub fn new(context: Option<u64>, limits: &Limits) -> Self {
        Self { context, max_output: limits.output_tokens() }
    }

    /// The longest answer that can follow `input` tokens.
    pub fn for_answer(self, input: u64) -> u64 {
        self.context.map_or(self.max_output, |context| context.saturating_sub(input).min(self.max_output))
    }

    pub fn is_ample(self, input: u64) -> bool {
        self.for_answer(input) >= self.max_output.min(AMPLE_ANSWER_TOKENS)
    }

    /// Why `input` tokens cannot be sent, if they cannot.
    pub fn refusal(self, input: u64, provider: &Provider) -> Option<String> {
        let least = self.max_output.min(LEAST_ANSWER_TOKENS);
        let context = self.context.filter(|_| self.for_answer(input) < least)?;
        let setting = match provider.context_tokens {
            Some(set) if set == context => {
                format!(", or raise context_tokens in [providers.{}]", provider.name)
            }
            _ => String::new(),
        };
        Some(format!(
            "the prompt is too long: about {input} tokens, and {least} for the answer, in a context of \
             {context}. Nothing is cut to fit; use a model with a larger context{setting}"
        ))
    }
}

#[derive(Debug)]
pub struct Prompt<'a> {
    pub brief: &'a Brief,
    pub access: Access,
    pub tools: &'a [ToolSpec],
    /// Whether the schema also binds a turn that may call tools.
    pub schema_with_tools: bool,
    pub system: String,
    /// The end of the prefix that the seats of a phase have in common.
    pub shared: String,
}

impl<'a> Prompt<'a> {
    /// The prompt with the most access, from `best` down, that leaves ample room; else the shortest.
    pub fn fit(
        brief: &'a Brief,
        provider: &Provider,
        tools: &'a [ToolSpec],
        best: Access,
        room: Room,
    ) -> Self {
        let mut prompt = Self::new(brief, provider, tools, best);
        while let Some(less) = prompt.less_access().filter(|_| !room.is_ample(prompt.tokens())) {
            prompt = Self::new(brief, provider, tools, less);
        }
        prompt
    }

    fn new(brief: &'a Brief, provider: &Provider, tools: &'a [ToolSpec], access: Access) -> Self {
        let schema_with_tools = provider.api.wire().takes_schema_with_tools(provider.is_vendor());
        // Other servers turn a schema into a grammar, or ignore it, and the model never reads it.
        let system = if provider.is_vendor() && schema_with_tools {
            brief.rules.clone()
        } else {
            rules_and_schema(brief)
        };
        let (tools, after_subject) = match access {
            Access::Tools => (tools, ""),
            Access::Excerpts => (&[][..], brief.excerpts.as_str()),
            Access::Nothing => (&[][..], EXCERPTS_LEFT_OUT),
        };
        Self {
            brief,
            access,
            tools,
            schema_with_tools,
            system,
            shared: paragraphs(&brief.shared, after_subject),
        }
    }

    /// What to try if this prompt is too long.
    pub fn less_access(&self) -> Option<Access> {
        match self.access {
            Access::Tools => Some(Access::Excerpts),
            Access::Excerpts if !self.brief.excerpts.trim().is_empty() => Some(Access::Nothing),
            Access::Excerpts | Access::Nothing => None,
        }
    }

    /// The first message, for formats that take it as one string.
    pub fn user_text(&self) -> String {
        paragraphs(&self.shared, &self.brief.own)
    }

    pub fn tokens(&self) -> u64 {
        self.prefix_tokens()
            + estimate_tokens(&self.brief.own)
            + estimate_pictures(self.brief)
            + TEMPLATE_TOKENS
    }

    pub fn prefix_tokens(&self) -> u64 {
        let tools = self.tools.iter().map(|t| estimate_tokens(t.description) + estimate_json(&t.parameters));
        tools.sum::<u64>() + estimate_tokens(&self.system) + estimate_tokens(&self.shared)
    }

    /// Equal for prompts that can share a cache entry.
    pub fn prefix_digest(&self) -> Digest {
        Digest::of(format!("{}\0{}\0{}\0{}", self.tools.len(), self.brief.schema, self.system, self.shared))
    }

    /// A count below which no tokenizer goes: one token a word.
    pub fn fewest_tokens(&self) -> u64 {
        let words =
            [&self.system, &self.shared, &self.brief.own].into_iter().flat_map(|t| t.split_whitespace());
        words.filter(|word| word.bytes().any(|byte| byte.is_ascii_alphanumeric())).count() as u64
    }
}

pub fn rules_and_schema(brief: &Brief) -> String {
    paragraphs(&brief.rules, &format!("{SCHEMA_HEADING}\n{}", brief.schema))
}

fn paragraphs(first: &str, second: &str) -> String {
    let separator = if first.is_empty() || second.is_empty() { "" } else { "\n\n" };
    [first, second].join(separator)
}

/// A little above what tokenizers make of prose: 3.5 ASCII characters a token, and one of any other kind.
pub fn estimate_tokens(text: &str) -> u64 {
    let sevenths: u64 = text.chars().map(|c| if c.is_ascii() { 2 } else { 7 }).sum();
    sevenths.div_ceil(7)
}

pub fn estimate_json(value: &serde_json::Value) -> u64 {
    estimate_tokens(&value.to_string())
}

/// One token for each patch of 28 px, which is Anthropic's rule and above OpenAI's.
pub fn estimate_pictures(brief: &Brief) -> u64 {
    brief.pictures.iter().map(|it| (it.width.div_ceil(28) * it.height.div_ceil(28)) as u64).sum()
}
