#!/usr/bin/env bash
# Installs what the tests need and runs them. No key and no model is needed.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-browser.sh
cargo test --locked "$@"
