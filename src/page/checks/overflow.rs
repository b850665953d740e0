//! A page that is wider than its window.

use anyhow::Result;

use super::{Check, Finding, Found};
use crate::page::browser::World;

pub struct Overflow;

impl Check for Overflow {
    fn id(&self) -> &'static str {
        "overflow"
    }

    fn script(&self) -> &'static str {
        include_str!("overflow.js")
    }

    fn settled(&mut self, document: &World, found: &mut Found) -> Result<()> {
        found.hits.extend(document.call::<Vec<Finding>>("findOverflow", ())?);
        Ok(())
    }
}
