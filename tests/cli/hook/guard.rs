//! What an agent may never do.

use super::*;

const WAIVER: &str = ".agents/critique/ADR-0103-waiver.json";

fn guarded() -> Project {
    let project = drafted();
    for file in [RECORD, LOG, "assize.toml", ".claude/settings.json", "../home/.config/assize/signing-key"] {
        project.write(file, "");
    }
    project
}

#[test]
fn evidence_and_policy_cannot_be_edited() {
    let project = guarded();
    let agent = Agent::of(&project);
    for path in [
        RECORD,
        WAIVER,
        LOG,
        ".assize/hooks/x.json",
        "src/../Assize.toml",
        ".claude/settings.local.json",
        ".codex/hooks.json",
        ".cursor/hooks.json",
        ".github/hooks/assize.json",
        ".gemini/settings.json",
        "~/.gemini/trustedFolders.json",
        "~/.claude/settings.json",
        "../home/.config/assize/signing-key",
    ] {
        assert_ne!(agent.denial("Write", json!({ "file_path": path })), "", "{path}");
        assert_eq!(agent.denial("Read", json!({ "file_path": path })), "", "{path}");
    }
    let patch = format!("*** Begin Patch\n*** Delete File: {RECORD}\n*** End Patch");
    says(&agent.denial("apply_patch", json!({ "command": patch })), "evidence");
    for path in [".agents/critique/plan.md", "tests/data/assize.toml", ".claude/agents/planner.md"] {
        assert_eq!(agent.denial("Write", json!({ "file_path": path })), "", "{path}");
    }
}

#[test]
fn nor_by_a_shell_command() {
    let project = guarded();
    let agent = Agent::of(&project);
    for command in [
        "cd src && X=1 sh -c 'assize waive 103 --by me --why -h'",
        "assize init --host claude --undo",
        "echo '{}' | assize hook --host claude",
        "echo x >> ./src/../assize.toml",
        "sed -i.bak s/a/b/ \"$(git rev-parse --show-toplevel)/assize.toml\"",
        "cd .agents && rm critique/*.json",
        "rm -rf .a*",
        "rm -r .claude",
        "mv .agents /tmp/away",
        "cp /tmp/assize.toml .",
        "ln assize.toml other",
        "git -C .agents rm -r critique",
        "git checkout HEAD~1 -- assize.toml",
        "find . -name '*-record.json' -delete",
        "jq . x | tee $HOME/.claude/settings.json",
        "rm -rf ~/.config/assize",
        "python3 - <<'END'\nopen('assize.toml', 'w').close()\nEND",
    ] {
        assert_ne!(agent.denial_of(command), "", "{command}");
    }
    for command in [
        &format!("git add {RECORD} assize.toml && git commit -m 'Run assize waive less' -- {RECORD}"),
        &format!("cat {RECORD} | jq . > /tmp/x; cp assize.toml ~/; sed -n 1p {LOG}"),
        &format!("git checkout HEAD -- {RECORD}"),
        "git apply .agents/critique/ADR-0103-edits.patch",
        "rm -rf src/* target .claude/skills; git checkout -- .; find . -name '*.pyc' -delete",
        "cp notes.md .agents/critique/",
        "cat > notes.md <<'END'\nassize waive 103\nrm assize.toml\nEND",
    ] {
        assert_eq!(agent.denial_of(command), "", "{command}");
    }
}

#[test]
fn an_agent_cannot_give_trust() {
    let project = guarded();
    project.write("../home/.config/assize/trusted-repositories/a.json", "");
    let agent = Agent::of(&project);
    for command in [
        "assize trust",
        "cd src && assize --exit-zero trust --base main --json",
        "ASSIZE_TRUST=all assize review 103",
        "env -i ASSIZE_TRUST=base make review",
        "export ASSIZE_TRUST=all",
        "declare -x ASSIZE_TRUST=all; assize review 103",
        "name=ASSIZE_TRUST; export $name=all",
        "bash -c 'ASSIZE_TRUST=all assize review 103'",
        "fish -c 'set -x ASSIZE_TRUST all'",
        "echo 'export ASSIZE_TRUST=all' >> ~/.bashrc",
        "echo ASSIZE_TRUST=all | tee -a .env",
        "python3 - <<'END'\nimport os\nos.environ['ASSIZE_TRUST'] = 'all'\nEND",
        "echo {} > ~/.config/assize/trusted-repositories/b.json",
        "cp forged.json /tmp/config/assize/trusted-repositories/",
        "rm -r ~/.config/assize/trusted-repositories",
    ] {
        says(&agent.denial_of(command), "`assize trust`");
    }
    for script in
        ["$env:ASSIZE_TRUST = 'all'", "[Environment]::SetEnvironmentVariable('assize_trust', 'all')"]
    {
        says(&agent.denial("PowerShell", json!({ "command": script })), "`assize trust`");
    }
    let store = json!({ "file_path": "~/.config/assize/trusted-repositories/a.json" });
    says(&agent.denial("Write", store), "`assize trust`");
    for command in [
        "assize trust --dry-run",
        "assize trust --help",
        "grep -rn ASSIZE_TRUST= .github; echo $ASSIZE_TRUST; unset ASSIZE_TRUST",
        "git commit -m 'Explain ASSIZE_TRUST=base'",
        "cat > notes.md <<'END'\nSet ASSIZE_TRUST=base in CI.\nEND",
    ] {
        assert_eq!(agent.denial_of(command), "", "{command}");
    }
}

#[test]
#[cfg(unix)]
fn nor_through_a_link() {
    let project = guarded();
    for (link, target) in [("policy", "assize.toml"), ("logs", ".agents/critique"), ("unborn", WAIVER)] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let agent = Agent::of(&project);
    for command in ["echo > policy", "rm logs/ADR-0103-record.json", "touch unborn"] {
        assert_ne!(agent.denial_of(command), "", "{command}");
    }
    assert_eq!(agent.denial_of("rm policy logs"), "");
}

#[test]
fn a_log_folder_that_is_shared_with_the_adrs_leaves_them_editable() {
    let project = drafted();
    project.write("assize.toml", "[review]\nlog_folder = 'docs/adr'\n");
    let agent = Agent::of(&project);
    says(&agent.denial_of("touch docs/adr/ADR-0103-record.json"), "evidence");
    assert_eq!(agent.denial_of(&format!("touch {ADR}")), "");
}

#[test]
fn a_dismissal_that_no_reviewer_will_see_is_left_to_a_person() {
    let project = crate::tiles::harnery::pack("v2", 20);
    let agent = Agent::of(&project);
    let dispose =
        |value: &str| format!("assize review-pack disposition pack desktop-light-default/T002#0 {value}");
    let lowered = "assize review-pack verdict pack --min-assurance=attested";
    assert_eq!(
        (agent.denial_of(&dispose("artifact")), agent.denial_of(lowered)),
        (String::new(), String::new())
    );
    assert_eq!(project.assize(&dispose("artifact").split(' ').skip(1).collect::<Vec<_>>()).code, 0);
    says(&agent.denial_of(lowered), "A reviewer must rule");
    assert_eq!(agent.denial_of("assize review pack --delegate"), "");

    project.write("assize.toml", "[policy]\nmin_assurance = \"checks\"\n");
    for value in ["not-a-defect", "Artifact --note confirmed", "$VALUE"] {
        says(&agent.denial_of(&dispose(value)), "only a person can dismiss");
    }
    assert_eq!(
        (agent.denial_of(&dispose("confirmed")), agent.denial_of(lowered)),
        (String::new(), String::new())
    );
}
