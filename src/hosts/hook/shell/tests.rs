use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// What a script changes, commits and asks of Assize, from the folder `/r`.
fn effects(script: &str) -> String {
    let show = |path: &Path| paths::tidy(path).to_string_lossy().replace('\\', "/");
    let effects = actions(script, Path::new("/r")).into_iter().filter_map(|action| match action {
        Action::Write(path) | Action::Remove(path) => Some(show(&path)),
        Action::Git { folder, subcommand } => Some(format!("{subcommand} in {}", show(&folder))),
        Action::Assize { args, .. } => Some(args.join(" ")),
        Action::Obscure => Some("obscure".into()),
        _ => None,
    });
    effects.collect::<Vec<_>>().join(", ")
}

#[test]
fn commands_are_found_wherever_a_shell_would_run_them() {
    for script in [
        "assize waive 5",
        "true&&assize waive 5",
        "ls # a note\nassize \\\n waive 5 2>&1 >/dev/null",
        "A=1 B='x y' env -u C D=2 /opt/bin/assize --exit-zero waive 5",
        "sudo -u me timeout -k 1 30s nice -n 5 'assize' \"waive\" 5",
        "bash -lc 'sh -c \"assize waive 5\"'",
        "function f { assize waive 5; }",
        "eval assize waive 5",
        "echo \"it is $(assize waive 5)\"",
        "echo `assize waive 5`",
        "diff <(assize waive 5) a",
        "if true; then { assize waive 5; }; fi",
        "bash -eo pipefail <<'END'\nassize waive 5\nEND",
        "cat <<END | sh\nassize waive 5\nEND",
        "cat <<END\n$(assize waive 5)\nEND",
        "cat <<-'END'\n\tit's text\n\tEND\nassize waive 5",
        "echo assize waive 5 | sh",
        "echo 5 | xargs assize waive",
        "echo $((1 << 2))\nassize waive 5",
        "echo $'it\\'s'; assize waive 5",
        "w=waive; $(which assize) $w 5",
    ] {
        assert_eq!(effects(script), "waive 5", "{script}");
    }
}

#[test]
fn text_is_not_a_command() {
    for script in [
        "echo 'assize waive 5; git commit' \"a > b\" # rm x",
        "cat <<'END'\nassize waive 5\n$(rm x) `git commit` > y\n END\nrm z\nEND",
        "cat <<END\nassize waive 5 \\$(rm x)\nEND",
        "echo \"$(cat <<'END'\nit's (not\" rm x\nEND\n)\"",
        "grep -rn 'git commit' . | head",
        "git log --grep commit; git add -A; git commit --dry-run",
        "assize waive --help; perl -Mstrict -ne print a",
        "sed -n 1p a; python3 -c \"print(open('a').read())\"; find . -name a -exec cat {} +",
    ] {
        assert_eq!(effects(script), "", "{script}");
    }
}

#[test]
fn files_are_named_from_where_the_command_runs() {
    for (script, expected) in [
        ("echo x>a 2>>b &>c", "/r/a, /r/b, /r/c"),
        ("cd d && rm -rf ../a; (cd e; tee b); touch c", "/r/a, /r/d/e/b, /r/d/c"),
        ("cd d; cd -; sh -c 'cd e'; rm \"$PWD/a b\" $(pwd)/c", "/r/a b, /r/c"),
        ("mv a{,.bak}; for f in b c; do : > d/$f; done", "/r/a.bak, /r/a, /r/d/b, /r/d/c"),
        ("f=a; export g=${f}b; truncate $g", "/r/ab"),
        ("cp a b; mv c d/; dd if=e of=f", "/r/b, /r/d/c, /r/c, /r/f"),
        ("env -C d git -c a=b --no-pager -C e commit -m 'rm x'", "commit in /r/d/e"),
        ("git rm a; git restore --staged b", "/r/a, rm in /r, restore in /r"),
        ("python3 -c \"open('a', 'w').write('b')\"", "/r/a"),
        (
            "apply_patch <<'P'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: c\nP",
            "/r/a, /r/b",
        ),
    ] {
        assert_eq!(effects(script), expected, "{script}");
    }
}

#[test]
fn a_command_past_the_limits_is_refused() {
    let doubling = format!("a=x;{}", "a=$a$a;".repeat(80));
    for script in [
        "$(".repeat(100_000),
        "eval ".repeat(100),
        doubling,
        "cd a;".repeat(5000),
        "rm a;".repeat(MAX_ACTIONS),
    ] {
        assert_eq!(effects(&script), "obscure");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_data_once_quoted(text in r#"([ \n\t'"`$()<>|&;#{}=\\é]|<<|\$\(|rm x|sh -c|cd |git ){0,40}"#) {
        // Unquoted, it only has to be read to its end.
        actions(&text, Path::new("/r"));
        let quoted = shlex::try_quote(&text).unwrap();
        prop_assert_eq!(effects(&format!("echo {quoted}; rm a")), "/r/a");
        prop_assert_eq!(effects(&format!("cat <<'END'\n{text}\nEND\nrm a")), "/r/a");
    }
}
