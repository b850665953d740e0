# Both hooks find the ADRs themselves. pre-commit would not name a deleted one.
- id: assize-gate
  name: ADR review gate
  description: Stops any staged change to an ADR that lacks a review of that exact text.
  entry: assize gate --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: assize-check
  name: ADR rules
  description: Checks every ADR against the rules that need no model.
  entry: assize check
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
