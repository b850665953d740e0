//! `assize review`, `reply` and `undo`, with scripted reviewers.

mod author;
mod credentials;
mod delegated;
mod evidence;
mod failures;
mod files;
mod hollow;
mod protocol;
mod regressions;
mod rules_only;
mod rulings;
