//! ADRs that are not UTF-8, and their conversion.

use std::fs;

use super::*;

fn accented(text: &str) -> String {
    format!("{text}\nThe café’s fee stays at £5.\n")
}

const OLD_ENCODINGS: [fn(&str) -> Vec<u8>; 3] = [
    |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
    |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
];

fn committed(path: &str, bytes: Vec<u8>) -> Project {
    let project = Project::new();
    project.write(path, bytes);
    project.commit_all("Start");
    project.git(&["tag", "start"]);
    project
}

#[test]
fn every_command_names_a_file_that_is_not_utf8() {
    // The second is a record by its content alone.
    for path in [SETTLED_ADR, "docs/architecture/storage.md"] {
        for encode in OLD_ENCODINGS {
            let project = committed(path, encode(&accented(SETTLED)));
            project.write(path, encode(&accented(SETTLED).replace("£5", "£50")));
            let listed = project.assize(&["list", "--json"]).json();
            assert_eq!((&listed["unreadable"][0]["path"], listed["records"].get(0)), (&path.into(), None));
            let waive = ["waive", path, "--by", "Us", "--why", "Old"];
            for (args, code) in
                [(&["list"][..], 4), (&["check"], 2), (&["gate"], 2), (&["review", path], 1), (&waive, 1)]
            {
                let run = project.assize(args);
                let said = format!("{}{}", run.stdout, run.stderr);
                assert!(run.code == code && said.contains("not UTF-8") && said.contains("iconv"), "{run:?}");
            }
        }
    }
}

#[test]
fn a_configuration_that_is_not_utf8_is_named() {
    let project = drafted();
    project.write("assize.toml", b"# Caf\xe9\n");
    let run = project.assize(&["list"]);
    assert!(run.code == 1 && run.stderr.contains("assize.toml: the file is not UTF-8"), "{run:?}");
}

#[test]
fn a_conversion_alone_needs_no_review() {
    let russian = format!("{SETTLED}\nМы храним всё в одной базе данных.\n");
    let cases = OLD_ENCODINGS.map(|encode| (encode(&accented(SETTLED)), accented(SETTLED)));
    let others = [encoding_rs::WINDOWS_1251, encoding_rs::SHIFT_JIS];
    for (bytes, text) in
        cases.into_iter().chain(others.map(|it| (it.encode(&russian).0.into(), russian.clone())))
    {
        let project = committed(SETTLED_ADR, bytes);
        project.write(SETTLED_ADR, text.replace('\n', "\r\n"));
        gate(&project, &[], 0);
        project.git(&["mv", SETTLED_ADR, "docs/adr/0101-state.md"]);
        staged(&project, 0);
        project.commit_all("Convert");
        gate(&project, &["--base", "start"], 0);
    }
}

#[test]
fn a_conversion_carries_no_other_words() {
    let text = accented(SETTLED);
    for encode in OLD_ENCODINGS {
        let project = committed(SETTLED_ADR, encode(&text));
        for edited in [text.replace('£', "€"), text.replace("stays", "ends")] {
            project.write(SETTLED_ADR, edited);
            assert_eq!(gate(&project, &[], 4)[0]["state"], "unreviewed");
        }
    }
}

#[test]
fn a_record_counts_after_the_conversion() {
    for encode in OLD_ENCODINGS {
        // The committed text is amended, and the record rests on it.
        let court = Court::new(|_| None);
        let project = &court.project;
        let old = accented(&SOUND.replace("status: proposed", "status: accepted"));
        project.write(ADR, &old);
        project.commit_all("Accept");
        let new = old.replace(PASSAGE, MENDED);
        project.write(ADR, &new);
        court.review(&[], 0);
        project.write(ADR, encode(&old));
        project.git(&["commit", "-m", "As it was saved", ADR]);
        project.git(&["tag", "start"]);

        project.write(ADR, &new);
        assert_eq!(gate(project, &[], 0)[0]["state"], "reviewed");
        assert_eq!(staged(project, 0)[0]["state"], "reviewed");
        project.commit_all("Amend and convert");
        assert_eq!(gate(project, &["--base", "start"], 0)[0]["state"], "reviewed");
        assert_eq!(gate(project, &["--all"], 4)[1]["state"], "reviewed");
    }
}

#[test]
fn deleting_an_adr_that_is_not_utf8_needs_a_waiver() {
    for encode in OLD_ENCODINGS {
        let project = committed(SETTLED_ADR, encode(&accented(SETTLED)));
        remove(&project, SETTLED_ADR);
        assert_eq!(gate(&project, &[], 2)[0]["state"], "blocked");
        waive(&project, SETTLED_ADR);
        assert_eq!(gate(&project, &[], 0)[0]["state"], "waived");
    }
}

#[test]
fn undo_restores_a_file_that_is_not_utf8() {
    use sha2::Digest as _;
    let [original, edited] =
        [SOUND, &SOUND.replace(PASSAGE, MENDED)].map(|it| OLD_ENCODINGS[0](&accented(it)));
    let project = committed(ADR, edited.clone());
    let stem = RECORD.replace(".agents/critique", ".assize").replace("-record.json", "");
    let digest: String = sha2::Sha256::digest(edited).iter().map(|byte| format!("{byte:02x}")).collect();
    let list = serde_json::json!({ "schema": "assize-undo-list/v1", "digests": [digest] });
    for is_converted in [false, true] {
        project.write(&format!("{stem}.original"), &original);
        project.write(&format!("{stem}.undo.json"), list.to_string());
        if is_converted {
            project.write(ADR, accented(&SOUND.replace(PASSAGE, MENDED)));
        }
        assert_eq!(project.assize(&["undo", "103"]).code, 0);
        assert_eq!(fs::read(project.path(ADR)).unwrap(), original);
    }
}
