#!/usr/bin/env bash
# Lints and type-checks the scripts that run in the page. Needs Node.js.
set -euo pipefail
cd "$(dirname "$0")/../src/page"

export npm_config_loglevel=error
npx --yes eslint@10.17.0 --max-warnings 0 .
npx --yes --package typescript@7.1.2 tsc --project .
