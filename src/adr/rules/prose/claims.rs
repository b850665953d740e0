//! Whether a sentence says that a file or a symbol exists, or proposes to make it.

use std::ops::Range;

use super::{Cue, Prose};
use crate::adr::Meaning;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// Said outright: "already exists in", "the existing".
    Stated,
    /// Taken for granted: it describes the present, or is to be read or reused.
    Implied,
    /// A plan could be worded this way too.
    Unclear,
    /// The ADR will make it.
    Proposed,
    /// Gone, denied, an example, or in another project.
    Elsewhere,
}

static MAKES: Cue = Cue::new(
    r"\b(creat(e|es|ing)|add(s|ed|ing)?|introduc(e|es|ed|ing)|new|writ(e|es|ing|ten)|generat(e|es|ed|ing)|\
    propos(e|es|ed)|planned|put|plac(e|ed)|implement|build|extract(s|ed|ing)?|mov(e|es|ed|ing)|renam(e|es|\
    ed|ing)|split|cop(y|ied)|go(es)? in(to)?|becomes?|emits?|produces?|outputs?|sav(e|es|ed)|publish(es)?|\
    called|named|will (live|be|sit|reside|define|keep|store|have|ship))\b",
);
static EXISTS: Cue = Cue::new(
    r"\b(already|existing|exists?|current(ly)?|today|at present|presently|the present|right now|we have|\
    we ship)\b",
);
static USES: Cue = Cue::new(
    r"\b(re-?us(e|es|ed|ing)|see|according to|as (\w+ )?in|import(s|ed)?|extend(s|ed)?|modif(y|ies)|\
    rel(y|ies) on|builds? on|documented in|described in)\b",
);
/// Right before the name, these leave no doubt about what exists.
static EXISTS_BEFORE: Cue = Cue::new(
    r"\b((existing|current)( \w+)?|already (exists?|have|has|lives?|sits?|ships?|present|there|(is )?in|\
    \w+ed|written|built|kept)( (it|this|that|one|them|today|for us))?( (in|at|as|under|by|inside|from))?|\
    ((to|of|from|use|uses|call|calls) (the|our)|an) existing[^,;]{0,50} (in|from))( the)?( (file|module|\
    script))?[\s(\[*]+$",
);
static EXISTS_AFTER: Cue = Cue::new(
    r"^[\s\])*,(]*((function|method|class|helper|module|file|script),? )?((which|that) )?(we )?((is|\
    are) )?(already|currently|exists( today| already| in\b|[^ a-z]|\s*$| \|)|today|in place|in the (repo|\
    tree|codebase)|(provides|defines|declares|exports|exposes|offers|implements|contains|holds|has) (today|\
    already|now|at present))",
);
static MADE_AFTER: Cue = Cue::new(
    r"^[\s\])*,(:|—–-]*((file|module|script|package|folder|directory),? )?((which|that) )?(\(?new\b|\
    planned|proposed|(is )?(a )?new\b|(we )?(will|shall|would|to|is to|must|should) (be )?(creat|add|writ|\
    generat|introduc|hold|contain|provid|defin)|is (created|added|generated|written|introduced)|\
    does not (yet )?exist yet|not yet)",
);
static DESTINATION: Cue = Cue::new(
    r"\b(mov|extract|renam|split|cop|port|rewrit|convert|merg|replac|fold)\w*\b.*\b(to|into|as|with|\
    by)( \w+){0,3}[\s\[]+$|(→|->)\s*$",
);
static NOT_HERE: Cue = Cue::new(
    r"\b(e\.g|for example|for instance|such as|like|say|suppose|imagine|hypothetical|if|remov(ed|al)|\
    delet(ed|ion)|retired|dropped|renamed|moved|former(ly)?|previous(ly)?|original(ly)?|earlier|old|once|historical\w*|\
    used to|no longer|was|were|had|did|shipped|never|missing|absent|nonexistent|not exist|no such|\
    there is no|neither|without|upstream|their|third-party|external|vendor's|(other|another|separate|\
    sibling|consumer|downstream|own) (repo\w*|project)|branch|pr #?\d+|pull request|commit `|untracked|\
    (git)?ignored|generated|run ?time)\b",
);
static DENIED: Cue = Cue::new(
    r"(\b(no|not|cannot|never|neither|nor|forbid\w*|dropp(ing|ed)|remov(ing|ed)|delet(ing|ed))|n't)( \w+){0,2}[\s\[]+$",
);
static FOREIGN: Cue = Cue::new(
    r"\b(upstream|org(ani[sz]ation)?-(shared|wide|level)|their (own )?(code|repo\w*|project)|(the|a|an) [\w`-]+ (repo|repository|project|library|\
    package|sdk))\b",
);
static MODAL: Cue =
    Cue::new(r"\b(will|would|shall|should|could|might|may|must|need|needs|want|plan|to be)\b");
static CLAUSE: Cue = Cue::new(r";|, (and|so|but|then|while)\b| and (we|then)\b");

/// Whether the words around an ADR's number make it another project's: `OPS-ADR-4`, "the platform team's ADR 4",
/// "auth-service ADR 4", or a number beside an issue such as `auth-service#12`.
pub fn names_an_owner(before: &str, after: &str) -> bool {
    // "Long-standing" and "now-accepted" are no names.
    static BEFORE: Cue =
        Cue::new(r"(\w[-_]|['’]s |_` |\b[a-z][a-z0-9]*-[a-z0-9-]*[a-ce-fh-z] |[a-z]#\d+[ /,]+)$");
    static AFTER: Cue = Cue::new(r"^[ /,(]+[\w/-]*[a-z]#\d");
    BEFORE.is_in(before) || AFTER.is_in(after)
}

impl Claim {
    /// What `sentence` claims of the name at `span`.
    pub fn about(adr: &Prose, span: &Range<usize>, sentence: &Range<usize>) -> Self {
        let lead = adr.said(&(sentence.start..span.start));
        let after = adr.said(&(span.end..sentence.end));
        let clause = lead.get(CLAUSE.find_all(lead).last().map_or(0, |found| found.end)..).unwrap_or(lead);
        let last = |cue: &Cue| cue.find_all(clause).last().map(|found| found.end);

        if DENIED.is_in(clause) || FOREIGN.is_in(adr.said(sentence)) {
            return Self::Elsewhere;
        }
        if EXISTS_BEFORE.is_in(clause) {
            return Self::Stated;
        }
        if MADE_AFTER.is_in(after) || DESTINATION.is_in(clause) {
            return Self::Proposed;
        }
        if EXISTS_AFTER.is_in(after) && !NOT_HERE.is_in(clause) {
            return Self::Stated;
        }
        let (makes, exists, uses) = (last(&MAKES), last(&EXISTS), last(&USES));
        if makes > exists.max(uses) {
            return Self::Proposed;
        }
        // A word such as "existing" outweighs any doubt that came before it.
        let since = exists.map_or(sentence.start, |at| span.start - clause.len() + at);
        if NOT_HERE.is_in(adr.said(&(since..sentence.end))) {
            return Self::Elsewhere;
        }
        let describes_the_present =
            adr.meaning_at(span.start) == Some(Meaning::Context) && !MODAL.is_in(clause) && adr.is_english();
        match (makes, exists, uses) {
            (None, Some(_), _) => Self::Stated,
            (_, _, Some(_)) => Self::Implied,
            (None, ..) if describes_the_present => Self::Implied,
            _ => Self::Unclear,
        }
    }

    pub fn is_of_existence(self) -> bool {
        matches!(self, Self::Stated | Self::Implied)
    }
}
