//! One comment on a pull or merge request, updated in place.

use reqwest::Method;
use serde_json::{Value, json};

use super::{ALL, Api, Environment, Target};

/// Limit: The comment on a pull request, in bytes. Failures come first, and the rest is counted. GitHub takes 65,536
/// characters.
pub const LONGEST: usize = 60_000;
/// The comment's first line, which neither forge shows.
const MARK: &str = "<!-- assize -->";
const MOST_PAGES: usize = 500;

pub(super) struct Thread {
    pub target: Target,
    /// The path that lists the comments and takes a new one.
    pub comments: String,
    /// Parameters that list the oldest first, so that a new comment shifts no page.
    pub order: &'static [(&'static str, &'static str)],
    /// How a comment is replaced, with the path that its id follows.
    pub edit: (Method, String),
    /// Where a comment has its author's name, as a JSON pointer.
    pub author: &'static str,
    /// What the token needs, worded to follow "it needs".
    pub needs: &'static str,
}

pub enum Done {
    Posted,
    Updated,
    Unchanged,
    /// There was no comment, and the text was not worth one.
    Nothing,
}

/// Makes `text` the comment on pull request `number`, by default that of this CI job.
pub fn keep(text: &str, number: Option<u64>, is_worth_a_new_one: bool) -> Result<Done, String> {
    let environment = Environment::of_process();
    let thread = ALL.into_iter().find_map(|forge| forge.thread(number, &environment));
    let thread = thread.ok_or("this is no job of GitHub Actions or GitLab CI")??;
    let body = format!("{MARK}\n\n{}", text.trim_end());
    Api::with(&thread.target, |api| {
        let api = api.needing(thread.needs);
        let (method, path, done) = match thread.find(&api)? {
            Some((_, old)) if old.trim_end() == body => return Ok(Done::Unchanged),
            Some((id, _)) => (thread.edit.0.clone(), format!("{}/{id}", thread.edit.1), Done::Updated),
            None if is_worth_a_new_one => (Method::POST, thread.comments.clone(), Done::Posted),
            None => return Ok(Done::Nothing),
        };
        let request = api.client.request(method, api.url(&path)).json(&json!({ "body": body }));
        api.wait(api.send::<Value>(request)).map(|_| done)
    })
}

impl Thread {
    /// The id and text of our comment. Anyone can write the mark, and a token may edit others' comments.
    fn find(&self, api: &Api) -> Result<Option<(u64, String)>, String> {
        let identity = self.target.forge.identity(api)?;
        let own = |comment: &Value| {
            let body = comment["body"].as_str().filter(|body| body.starts_with(MARK))?;
            (comment.pointer(self.author)? == identity.as_str())
                .then_some((comment["id"].as_u64()?, body.to_owned()))
        };
        for page in 1..=MOST_PAGES {
            // The address of the next page is not taken from the answer, since the token would follow it anywhere.
            let request = api.client.get(api.url(&self.comments)).query(self.order);
            let (comments, has_more): (Vec<Value>, _) =
                api.wait(api.send(request.query(&[("per_page", 100), ("page", page)])))?;
            let found = comments.iter().find_map(own);
            if found.is_some() || !has_more {
                return Ok(found);
            }
        }
        Err(format!("there are more than {MOST_PAGES} pages of comments to look through"))
    }
}
