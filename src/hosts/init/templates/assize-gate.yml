# Fails a pull request that lacks its reviews, and says why in one comment. It needs no secret, so forks run it too.
# Make the check required, and protect .github/ and assize.toml with CODEOWNERS: a pull request runs its own copy of this file.
name: ADR gate

on:
  pull_request:
    # "edited" covers a change of base branch.
    types: [opened, synchronize, reopened, edited, ready_for_review]
  merge_group:
  # Only a cache saved on the default branch serves every pull request. With a release of Assize, this can go.
  push:
    branches: [main, master]

permissions:
  contents: read
  pull-requests: write

# One at a time, so that the comment is that of the last push.
concurrency:
  group: assize-gate-${{ github.ref }}

jobs:
  adr-gate:
    # A push is not gated, so it must not report the required check.
    name: ${{ github.event_name == 'push' && 'cache' || 'adr-gate' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - if: github.event_name != 'push'
        uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/assize@COMMIT
        with:
          gate: ${{ github.event_name != 'push' }}

      # Only where the review workflow and its keys live in a repository of their own.
      - name: Ask for the review
        if: failure() && vars.ASSIZE_REVIEWER && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ secrets.ASSIZE_DISPATCH_TOKEN }}
          REVIEWER: ${{ vars.ASSIZE_REVIEWER }}
        run: gh workflow run assize-review.yml --repo "$REVIEWER" --ref main --raw-field "branch=$GITHUB_HEAD_REF"
