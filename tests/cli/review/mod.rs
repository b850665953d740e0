//! `assize review`, `reply` and `undo`, with scripted reviewers.

mod author;
mod evidence;
mod failures;
mod files;
mod protocol;
mod rules_only;
mod rulings;
