#!/usr/bin/env bash
# Runs `assize mcp` under the official Python SDK and the MCP Inspector, which are installed under target/.
# It also type-checks the script that drives them, since only here are the SDK's types at hand.
# Needs python3 and npm. The argument is the program to test; by default it builds one.
set -euo pipefail
cd "$(dirname "$0")/.."

clients=target/mcp-clients
if [ ! -e "$clients/installed" ]; then
  python3 -m venv "$clients"
  "$clients/bin/pip" install --quiet mcp==2.4.1 mypy==2.5.0
  npm install --silent --ignore-scripts --prefix "$clients" @modelcontextprotocol/inspector@0.15.0
  touch "$clients/installed"
fi

[ $# -gt 0 ] || cargo build --locked
"$clients/bin/python" -B tests/clients/mcp_debate.py "${1:-target/debug/assize}" "$clients/node_modules/.bin/mcp-inspector"
"$clients/bin/mypy" --strict --cache-dir "$clients/mypy" tests/clients
