#!/usr/bin/env bash
# Installs Assize from its package and from a git URL, and has each copy hold a debate outside the checkout.
# The debug profile and the checkout's target folder let both reuse the dependencies. The git URL gives HEAD.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install_into() {
  CARGO_INCREMENTAL=0 cargo install --quiet --locked --debug --target-dir "$checkout/target" --root "$@"
}

rm -f target/package/assize-*.crate
cargo package --quiet --locked --no-verify --allow-dirty --target-dir target
mkdir "$scratch/source"
tar -xzf target/package/assize-*.crate -C "$scratch/source" --strip-components 1
install_into "$scratch/from-package" --path "$scratch/source"
# Whatever the program needs must be inside it.
rm -rf "$scratch/source"
python3 -B tests/clients/installed.py "$scratch/from-package/bin/assize"

install_into "$scratch/from-git" --git "file://$checkout" --rev "$(git rev-parse HEAD)" assize
scripts/archive.sh "$scratch/from-git/bin/assize" "$scratch/release"
mkdir "$scratch/unpacked"
tar -xzf "$scratch"/release/*.tar.gz -C "$scratch/unpacked" --strip-components 1
python3 -B tests/clients/installed.py "$scratch/unpacked/assize"
