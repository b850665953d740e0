//! Other verifiers go by a subject's `sha256`, which is its file's. The gate goes by the normalised text.

use serde_json::json;

use super::*;
use crate::tiles::harnery::sha256;

fn digests(project: &Project, file: &str) -> Vec<Value> {
    payload(&project.read(file))["subject"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["digest"].clone())
        .collect()
}

fn names_the_file(project: &Project, file: &str) -> bool {
    digests(project, file).iter().any(|it| it["sha256"] == sha256(std::fs::read(project.path(ADR)).unwrap()))
}

fn waiver() -> String {
    RECORD.replace("-record.json", "-waiver.json")
}

#[test]
fn a_record_and_a_waiver_name_the_file_as_it_is_on_disk() {
    for text in
        [SOUND.to_owned(), format!("\u{feff}{}", SOUND.replace('\n', " \r\n")), SOUND.trim_end().to_owned()]
    {
        let court = Court::new(critic_blocks);
        let project = &court.project;
        project.write(ADR, &text);
        court.review(&[], 0);
        assert!(project.read(ADR).contains(MENDED) && names_the_file(project, RECORD));
        let record = project.read(RECORD);
        court.review(&[], 0);
        assert_eq!(project.read(RECORD), record);
        assert_eq!(staged(project, 0)[0]["state"], "reviewed");

        project.write(ADR, text.replace(PASSAGE, "there is more to watch"));
        waive(project, ADR);
        assert!(names_the_file(project, &waiver()) && !names_the_file(project, RECORD));
        assert_eq!(staged(project, 0)[0]["state"], "waived");
    }
}

#[test]
fn a_record_names_the_file_that_its_patch_makes() {
    let court = Court::new(critic_blocks);
    let result = court.review(&["--no-edit"], 4);
    assert!(!names_the_file(&court.project, RECORD));
    court.project.git(&["apply", result["patch"].as_str().unwrap()]);
    assert!(names_the_file(&court.project, RECORD));
}

#[test]
fn other_line_ends_pass_the_gate_and_only_the_signer_renews_the_files_digest() {
    let court = reviewed();
    let (project, record) = (&court.project, court.project.read(RECORD));
    project.write(ADR, project.read(ADR).replace('\n', "\r\n"));
    assert_eq!(staged(project, 0)[0]["state"], "reviewed");
    let mut colleague = project.assize_command(&["review", ADR]);
    assert!(colleague.env("HOME", project.path("../colleague")).output().unwrap().status.success());
    assert!(project.read(RECORD) == record && !names_the_file(project, RECORD));
    court.review(&[], 0);
    assert!(names_the_file(project, RECORD) && court.turns().len() == 6);
}

#[test]
fn an_editorial_record_names_the_amended_file() {
    let court = reviewed();
    court.project.commit_all("Decide");
    court.edit(PASSAGE, &PASSAGE.replace("scheduled", "sheduled"));
    let result = court.review(&[], 0);
    assert!(
        result["editorial"] == true && names_the_file(&court.project, result["record"].as_str().unwrap())
    );
}

#[test]
fn a_waiver_of_a_deletion_names_the_bytes_that_git_had() {
    let (project, bytes) = (Project::new(), b"# 103. Caf\xe9\n\nStatus: accepted\n");
    project.write(ADR, bytes);
    project.commit_all("Decide");
    remove(&project, ADR);
    waive(&project, ADR);
    let text = sha256("# 103. Café\n\nStatus: accepted");
    assert_eq!(digests(&project, &waiver()), [json!({ "sha256": sha256(bytes), "assize": text })]);
}
