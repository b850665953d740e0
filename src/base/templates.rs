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
