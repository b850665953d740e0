# Reviews the ADRs and the code that the gate stops, and pushes the signed records to the pull request's branch.
#
# Any branch can read a repository's secrets with a workflow of its own. So keep the keys in an environment named
# assize-review that only the default branch may use. Where there are no environments, keep this file and the keys in a
# second repository, whose variable ASSIZE_REPOSITORY names the first.
#
# workflow_run runs the default branch's copy of this file, and Assize takes its configuration from there too. The pull
# request is only read: add no step that runs anything from it. Forks, drafts and other base branches are skipped.
name: ADR review

on: # zizmor: ignore[dangerous-triggers] Only a branch's name is taken from the run, and nothing of it is executed.
  workflow_run:
    workflows: [ADR gate]
    types: [completed]
  workflow_dispatch:
    inputs:
      branch:
        description: The branch of an open pull request
        required: true

permissions: {}

env:
  REPOSITORY: ${{ vars.ASSIZE_REPOSITORY || github.repository }}
  BRANCH: ${{ inputs.branch || github.event.workflow_run.head_branch }}
  BOT_NAME: github-actions[bot]
  BOT_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  SUBJECT: Record the ADR review

defaults:
  run:
    shell: bash

jobs:
  review:
    if: >-
      github.event_name == 'workflow_dispatch'
      || (github.event.workflow_run.conclusion == 'failure'
      && github.event.workflow_run.head_repository.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: ${{ !vars.ASSIZE_REPOSITORY && 'assize-review' || '' }}
    concurrency:
      group: assize-review-${{ inputs.branch || github.event.workflow_run.head_branch }}
    permissions:
      contents: write
      issues: read
      pull-requests: write
    steps:
      - name: Find the pull request
        id: pull
        env:
          TOKEN: ${{ vars.ASSIZE_REPOSITORY && secrets.ASSIZE_PUSH_TOKEN || github.token }}
        run: |
          api() {
            curl --fail --silent --show-error --get --header "Authorization: Bearer $TOKEN" "${@:2}" \
              "$GITHUB_API_URL/repos/$REPOSITORY/$1"
          }
          pull=$(api pulls --data state=open --data-urlencode "head=${REPOSITORY%%/*}:$BRANCH" | jq '
            map(select(.head.ref == env.BRANCH and .head.repo.id == .base.repo.id
              and .base.ref == .base.repo.default_branch and (.draft | not))) | first // empty')
          if [ -z "$pull" ]; then exit 0; fi
          # Its own push must not start it again. Re-run the workflow to retry a review that was cut short.
          last=$(api "git/commits/$(jq -r .head.sha <<< "$pull")" | jq -r '"\(.committer.email) \(.message)"')
          if [ "$GITHUB_RUN_ATTEMPT" = 1 ] && [ "$last" = "$BOT_EMAIL $SUBJECT" ]; then exit 0; fi
          jq -r '"number=\(.number)", "head=\(.head.sha)", "base=refs/remotes/origin/\(.base.ref)"' <<< "$pull" >> "$GITHUB_OUTPUT"

      # Installed before the pull request is on disk, and never from a cache that another workflow could have written.
      - if: steps.pull.outputs.number
        uses: OWNER/assize@COMMIT
        with:
          gate: false
          cache: false
      - if: steps.pull.outputs.number
        uses: actions/checkout@v7
        with:
          repository: ${{ env.REPOSITORY }}
          token: ${{ vars.ASSIZE_REPOSITORY && secrets.ASSIZE_PUSH_TOKEN || github.token }}
          ref: ${{ steps.pull.outputs.head }}
          fetch-depth: 0
          persist-credentials: false

      - name: Review
        if: steps.pull.outputs.number
        env:
          BASE: ${{ steps.pull.outputs.base }}
          # The programs and addresses in the default branch's assize.toml may be used, and never the pull request's.
          # A second repository allows neither unless its own variable does: that branch may be open to every writer.
          ASSIZE_TRUST: ${{ vars.ASSIZE_TRUST || (!vars.ASSIZE_REPOSITORY && 'base') || '' }}
          ASSIZE_SIGNING_KEY: ${{ secrets.ASSIZE_SIGNING_KEY }}
          # Only the providers that assize.toml names are called.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          GITHUB_TOKEN: ${{ vars.ASSIZE_REPOSITORY && secrets.ASSIZE_PUSH_TOKEN || github.token }}
        run: |
          if [ -z "$ASSIZE_SIGNING_KEY" ]; then
            echo "::error::Add the secret ASSIZE_SIGNING_KEY, as the top of this workflow says."
            exit 1
          fi
          BASE=$(git rev-parse --verify "$BASE")
          # One error must not lose the other records. The last step reports what it left unreviewed.
          review() {
            assize review "$@" --base "$BASE" --json --exit-zero < /dev/null > "$RUNNER_TEMP/result" || return 0
            jq -j '(.record, .debate_log) | values | ., "\u0000"' "$RUNNER_TEMP/result" |
              xargs -0 -r git --literal-pathspecs add --force --
          }
          commit() {
            git add --all -- . ':!*-edits.patch'
            git diff --cached --quiet || git -c user.name="$BOT_NAME" -c user.email="$BOT_EMAIL" commit --quiet --message "$SUBJECT"
          }

          # The gate asks for a restart when an amendment rests on a text that nobody reviewed.
          assize gate --base "$BASE" --json --exit-zero | jq -j '
            .records[] | select(.subject == "adr" and .next != null)
            | .path, "\u0000", (.state == "unreviewed" and (.next | test(" --restart --base \\w+$"))), "\u0000"
          ' > "$RUNNER_TEMP/stopped"
          while IFS= read -r -d '' adr && IFS= read -r -d '' restart; do
            # A deletion has no text to review.
            [ -f "$adr" ] || continue
            if [ "$restart" = true ]; then review "./$adr" --restart; else review "./$adr"; fi
          done < "$RUNNER_TEMP/stopped"
          commit

          # The code comes second, since an ADR that has just passed binds it too.
          needed=$(assize gate --base "$BASE" --json --exit-zero | jq 'any(.records[]; .subject == "change" and .next != null)')
          if [ "$needed" = true ]; then
            review --changes
            commit
          fi

      - name: Push the records
        id: push
        if: ${{ !cancelled() && steps.pull.outputs.number }}
        env:
          REVIEWED: ${{ steps.pull.outputs.head }}
          # A push with the job's own token starts no checks by itself. One with an app's or a user's token does.
          PUSH_TOKEN: ${{ secrets.ASSIZE_PUSH_TOKEN || github.token }}
        run: |
          head=$(git rev-parse --verify HEAD)
          if [ "$head" = "$REVIEWED" ]; then exit 0; fi
          login=$(printf 'x-access-token:%s' "$PUSH_TOKEN" | base64 -w 0)
          # Never forced: if the author has pushed meanwhile, that push has started a review of its own.
          GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
            GIT_CONFIG_VALUE_0="Authorization: Basic $login" git push origin "HEAD:refs/heads/$BRANCH"
          echo "pushed=true" >> "$GITHUB_OUTPUT"

      - name: Gate
        if: steps.pull.outputs.number
        env:
          BASE: ${{ steps.pull.outputs.base }}
          NUMBER: ${{ steps.pull.outputs.number }}
          PUSHED: ${{ steps.push.outputs.pushed }}
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          flags=(--base "$(git rev-parse --verify "$BASE")" --format github)
          # From a second repository, the push has started the gate, which updates its comment itself.
          if [ -n "$PUSHED" ] && [ "$REPOSITORY" = "$GITHUB_REPOSITORY" ]; then flags+=(--comment="$NUMBER"); fi
          assize gate "${flags[@]}"
