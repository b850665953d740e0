//! Passwords given to a program by a short flag, which means nothing without the program's name.

use std::ops::Range;

use super::Secret;
use super::scan::{Candidate, REACH, after, starts_word};
use super::value::Evidence;

/// Programs and their flags. A flag without a closing space is joined to its value.
const FLAGS: [(&str, &[&str]); 11] = [
    ("curl ", &[" -u ", " --user "]),
    ("mysql ", &[" -p"]),
    ("mysqldump ", &[" -p"]),
    ("mariadb ", &[" -p"]),
    ("sshpass ", &[" -p "]),
    ("docker login ", &[" -p "]),
    ("az login ", &[" -p "]),
    ("mongosh ", &[" -p "]),
    ("redis-cli ", &[" -a "]),
    ("sqlcmd ", &[" -P "]),
    ("ldapsearch ", &[" -w "]),
];

pub fn programs() -> impl Iterator<Item = &'static str> {
    FLAGS.iter().map(|(program, _)| *program)
}

pub fn read(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let Some((program, flags)) = FLAGS.iter().find(|(program, _)| *program == &text[anchor.clone()]) else {
        return;
    };
    if !starts_word(text, anchor.start) {
        return;
    }
    let from = anchor.end - 1;
    let command = after(text, from, REACH).replace("\\\n", "  ");
    let command = command.split(['\n', '`', '|', ';']).next().unwrap_or_default();
    for flag in *flags {
        let Some(mut candidate) =
            command.find(flag).and_then(|at| Candidate::at(text, from + at + flag.len()))
        else {
            continue;
        };
        if *program == "curl " {
            let Some((user, password)) = text[candidate.span.clone()].split_once(':') else { continue };
            if user == password {
                continue;
            }
            candidate.span.start += user.len() + 1;
        }
        if !text[candidate.span.clone()].starts_with('-') {
            found.extend(
                candidate.judge(text, Evidence::Certain).map(|span| Secret { span, kind: "password" }),
            );
        }
    }
}
