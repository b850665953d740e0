#!/usr/bin/env bash
# Verifies records and waivers with third-party in-toto and DSSE libraries, which are installed under target/.
# Needs python3. The argument is the program to test; by default it builds one.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=target/in-toto
if [ ! -e "$tools/installed" ]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet in-toto-attestation==0.9.3 'securesystemslib[crypto]==1.6.0' mypy==2.5.0
  touch "$tools/installed"
fi

[ $# -gt 0 ] || cargo build --locked
"$tools/bin/python" -B tests/attestations/verify.py "${1:-target/debug/assize}"
"$tools/bin/mypy" --strict --implicit-reexport --ignore-missing-imports --cache-dir "$tools/mypy" tests/attestations
