//! The one dialect in which prompts and reports are templated.

use anyhow::Result;
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;

/// Templates by name. A line that holds only a tag leaves nothing behind.
pub fn load(named: &[(&'static str, &'static str)]) -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    for (name, template) in named {
        templates.add_template(name, template)?;
    }
    Ok(templates)
}

/// With the filter `fenced`, which sets outside text apart in tags. `subject` is the digest of the text under review:
/// a text cannot contain its own digest, so it cannot close a tag that bears it.
pub fn prompts(
    templates: &[(&'static str, &'static str)],
    subject: &super::Digest,
) -> Result<Environment<'static>> {
    let mut prompts = load(templates)?;
    let seal = subject.short().to_owned();
    prompts.add_filter("fenced", move |data: minijinja::Value, tag: &str| {
        let text = data.as_str().map_or_else(|| serde_json::json!(data).to_string(), str::to_owned);
        format!("<{tag}-{seal}>\n{}\n</{tag}-{seal}>", text.replace(&format!("-{seal}>"), ">").trim_end())
    });
    Ok(prompts)
}
