#!/usr/bin/env bash
# Runs the hooks and the MCP server under real Claude Code, Codex, Copilot CLI and Gemini CLI, installed under target/.
# Each gets an empty environment, a temporary home, a dummy key, and a scripted model on the only network there is.
# Needs Linux, python3, npm, unshare and ip. The argument is the program to test; by default it builds one.
set -euo pipefail
cd "$(dirname "$0")/.."

clients=target/host-clients
packages=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @github/copilot@1.0.102 @google/gemini-cli@0.72.0)
if ! grep -qsxF "${packages[*]}" "$clients/installed"; then
  npm install --silent --ignore-scripts --prefix "$clients" "${packages[@]}"
  # This puts the program for this platform in its place.
  node "$clients/node_modules/@anthropic-ai/claude-code/install.cjs"
  echo "${packages[*]}" >"$clients/installed"
fi

[ $# -gt 0 ] || cargo build --locked
isolation=(--net)
[ "$(id -u)" -eq 0 ] || isolation+=(--map-root-user)
unshare "${isolation[@]}" sh -c 'ip link set lo up && exec "$@"' sh \
  python3 -B tests/host_clients/drive.py "${1:-target/debug/assize}" "$clients/node_modules/.bin" \
  claude codex copilot copilot=claude,copilot copilot=claude gemini
