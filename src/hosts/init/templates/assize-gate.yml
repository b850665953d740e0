# Fails a pull request that changes an ADR without a review of that exact text. It needs no secret, so forks run it too.
# Make the check required, and protect .github/ and assize.toml with CODEOWNERS: a pull request runs its own copy of this file.
name: ADR gate

on:
  pull_request:
    # "edited" covers a change of base branch.
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read

jobs:
  adr-gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/assize@COMMIT
