#!/usr/bin/env bash
# Runs the hooks and the MCP server under real Claude Code and Codex, which are installed under target/.
# Each gets an empty environment, a temporary home, a dummy key, and a scripted model on the only network there is.
# Needs Linux, python3, npm, unshare and ip. The argument is the program to test; by default it builds one.
set -euo pipefail
cd "$(dirname "$0")/.."

clients=target/host-clients
if [ ! -e "$clients/installed" ]; then
  npm install --silent --ignore-scripts --prefix "$clients" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
  # This puts the program for this platform in its place.
  node "$clients/node_modules/@anthropic-ai/claude-code/install.cjs"
  touch "$clients/installed"
fi

[ $# -gt 0 ] || cargo build --locked
isolation=(--net)
[ "$(id -u)" -eq 0 ] || isolation+=(--map-root-user)
unshare "${isolation[@]}" sh -c 'ip link set lo up && exec "$@"' sh \
  python3 -B tests/host_clients/drive.py "${1:-target/debug/assize}" "$clients/node_modules/.bin" claude codex
