#!/usr/bin/env bash
# Makes docs/report.png: the top of the report of the debate in examples/real-debate, from its frozen record.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --locked
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir -p docs/adr .agents/critique
cp "$checkout/tests/samples/v1/accepted.md" docs/adr/0009-redeliver-payment-events.md
cp "$checkout/tests/samples/v1/record.json" .agents/critique/ADR-0009-redeliver-payment-events-85d1dcee-record.json
"$checkout/target/debug/assize" report 9 --out report.html
# The first tile of a pack would do, but it is compressed for speed.
chromium --headless --no-sandbox --disable-background-networking --hide-scrollbars --user-data-dir=profile \
  --window-size=1060,604 --screenshot="$checkout/docs/report.png" report.html
