# Reviews a pull request's changed ADRs, and pushes the signed records to its branch.
#
# Keep the secrets in an environment named assize-review that only the default branch may use. As repository secrets,
# any branch could read them with a workflow of its own.
#
# pull_request_target runs the default branch's copy of this file, and Assize takes its configuration from there too. The
# pull request is only read: add no step that runs anything from it. Forks, and other base branches, are skipped.
name: ADR review

on:
  pull_request_target:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: assize-review-${{ github.event.pull_request.number }}

env:
  # For this event, the tip of the default branch.
  BASE: ${{ github.sha }}
  # The programs and addresses in that branch's assize.toml may be used. Those in the pull request's may not.
  ASSIZE_TRUST: base
  BOT_NAME: github-actions[bot]
  BOT_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  SUBJECT: Record the ADR review

defaults:
  run:
    shell: bash

jobs:
  find:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.event.pull_request.base.ref == github.event.repository.default_branch
      && !github.event.pull_request.draft
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      needed: ${{ steps.find.outputs.needed }}
    steps:
      - uses: OWNER/assize@COMMIT
        with:
          gate: false
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Look for ADRs that the gate stops
        id: find
        run: |
          # Its own push must not start it again. Re-run the workflow to retry a review that was cut short.
          if [ "$GITHUB_RUN_ATTEMPT" = 1 ] && [ "$(git log -1 --format='%ce %s')" = "$BOT_EMAIL $SUBJECT" ]; then
            exit 0
          fi
          needed=$(assize gate --base "$BASE" --json --exit-zero | jq 'any(.records[]; .subject == "adr" and .next != null)')
          echo "needed=$needed" >> "$GITHUB_OUTPUT"

  review:
    needs: find
    if: needs.find.outputs.needed == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: assize-review
    permissions:
      contents: write
      issues: read
      pull-requests: read
    steps:
      # Built before the pull request is on disk, and never from a cache that another workflow could have written.
      - uses: OWNER/assize@COMMIT
        with:
          gate: false
          cache: false
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Review
        env:
          ASSIZE_SIGNING_KEY: ${{ secrets.ASSIZE_SIGNING_KEY }}
          # Only the providers that assize.toml names are called.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          if [ -z "$ASSIZE_SIGNING_KEY" ]; then
            echo "::error::Add the secret ASSIZE_SIGNING_KEY to the environment assize-review."
            exit 1
          fi
          # The gate asks for a restart when an amendment rests on a text that nobody reviewed.
          assize gate --base "$BASE" --json --exit-zero | jq -j '
            .records[] | select(.subject == "adr" and .next != null)
            | .path, "\u0000", (.state == "unreviewed" and (.next | test(" --restart --base \\w+$"))), "\u0000"
          ' > "$RUNNER_TEMP/stopped"
          while IFS= read -r -d '' adr && IFS= read -r -d '' restart; do
            # A deletion has no text to review.
            [ -f "$adr" ] || continue
            flags=(--base "$BASE" --json --exit-zero)
            if [ "$restart" = true ]; then flags+=(--restart); fi
            # One ADR's error must not lose the others' records. The last step reports it.
            assize review "./$adr" "${flags[@]}" < /dev/null > "$RUNNER_TEMP/result" || continue
            jq -j '(.record, .debate_log) | values | ., "\u0000"' "$RUNNER_TEMP/result" |
              xargs -0 -r git --literal-pathspecs add --force --
          done < "$RUNNER_TEMP/stopped"

      - name: Push the records
        env:
          BRANCH: ${{ github.event.pull_request.head.ref }}
          # A push with the job's own token starts no checks by itself. One with an app's or a user's token does.
          PUSH_TOKEN: ${{ secrets.ASSIZE_PUSH_TOKEN || github.token }}
        run: |
          git add --all -- . ':!*-edits.patch'
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name="$BOT_NAME" -c user.email="$BOT_EMAIL" commit --quiet --message "$SUBJECT"
          login=$(printf 'x-access-token:%s' "$PUSH_TOKEN" | base64 -w 0)
          # Never forced: if the author has pushed meanwhile, that push has started a review of its own.
          GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
            GIT_CONFIG_VALUE_0="Authorization: Basic $login" git push origin "HEAD:refs/heads/$BRANCH"

      - name: Gate
        run: assize gate --base "$BASE" --format github
