//! `assize review`, `reply` and `undo`, with scripted reviewers.

mod amendments;
mod author;
mod checklists;
mod credentials;
mod delegated;
mod evidence;
mod failures;
mod files;
mod hollow;
mod living;
mod protocol;
mod quick;
mod regressions;
mod rules_only;
mod rulings;
