#!/usr/bin/env bash
# Has the real Claude Code, Codex, Copilot CLI and Gemini CLI review an ADR against a scripted model. They are installed
# under target/, and run with a dummy key, a temporary home and no network but loopback, so no account is used.
# Needs Linux on x86-64, unshare, ip, python3 and npm. The argument is the program to test; by default it builds one.
set -euo pipefail
cd "$(dirname "$0")/.."

agents=$PWD/target/agent-programs
if [ ! -e "$agents/bin/gemini" ]; then
  npm install --silent --ignore-scripts --prefix "$agents" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \
    @github/copilot@1.0.102 @google/gemini-cli@0.72.0
  mkdir -p "$agents/bin"
  ln -sf "$agents/node_modules/@anthropic-ai/claude-code-linux-x64/claude" \
    "$agents"/node_modules/@openai/codex-linux-x64/vendor/*/bin/codex "$agents/node_modules/@github/copilot-linux-x64/copilot" \
    "$(command -v git)" "$(command -v node)" "$(command -v bash)" "$agents/node_modules/.bin/gemini" "$agents/bin"
fi

[ $# -gt 0 ] || cargo build --locked
unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
  python3 -B tests/clients/agent_reviewers.py "${1:-target/debug/assize}" "$agents/bin"
