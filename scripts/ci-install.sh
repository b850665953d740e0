#!/usr/bin/env bash
# Installs the Assize of this checkout in a CI job.
#
#   ci-install.sh digest            names this source. A release gives that of its own in the file SOURCE
#   ci-install.sh download FOLDER   takes the program from a release of the repository at $ASSIZE_URL, if one has this source
#   ci-install.sh build FOLDER      compiles it, unless it is there
#
# FOLDER is absolute, and the program ends up in its bin/. $ASSIZE_SHA256, if set, pins the release's archive.
set -euo pipefail
# Cargo obeys .cargo/ and rust-toolchain.toml in the current folder, so that must not be a pull request's.
cd "$(dirname "$0")/.."

digest() {
  find Cargo.toml Cargo.lock exam src -type f | LC_ALL=C sort |
    git hash-object --no-filters --stdin-paths | git hash-object --stdin
}

download() {
  local version target archive expected actual
  version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
  case "$(uname -s) $(uname -m)" in
    Linux\ x86_64 | Linux\ aarch64) target=$(uname -m)-unknown-linux-gnu.tar.gz ;;
    Darwin\ x86_64) target=x86_64-apple-darwin.tar.gz ;;
    Darwin\ arm64) target=aarch64-apple-darwin.tar.gz ;;
    M*_NT*\ x86_64) target=x86_64-pc-windows-msvc.zip ;;
    *) return ;;
  esac
  archive=assize-$version-$target
  get() { curl --fail --silent --location --retry 2 --max-time 300 --output "$scratch/$1" "$ASSIZE_URL/releases/download/v$version/$1"; }
  # The commits after a release have its version too.
  if ! { get SOURCE && [ "$(cat "$scratch/SOURCE")" = "$(digest)" ] && get SHA256SUMS && get "$archive"; }; then
    echo "No release has this source for this system."
    return
  fi

  cd "$scratch"
  expected=${ASSIZE_SHA256:-$(awk -v name="$archive" '$2 == name { print $1 }' SHA256SUMS)}
  actual=$(if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi < "$archive")
  if [ "${actual%% *}" != "$expected" ]; then
    echo "error: $archive has the checksum ${actual%% *}, and should have ${expected:-one in SHA256SUMS}. Tell its publisher." >&2
    exit 1
  fi
  case $archive in
    *.zip) unzip -q "$archive" && program=${archive%.zip}/assize.exe ;;
    *) tar -xzf "$archive" && program=${archive%.tar.gz}/assize ;;
  esac
  # This system's C library may be too old for it.
  if "./$program" --version; then mkdir -p "$1/bin" && mv "$program" "$1/bin/"; fi
}

case "${1-} $#" in
  "digest 1") digest ;;
  "download 2")
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    if [ -n "${ASSIZE_URL-}" ] && [ ! -e "$2/bin/assize" ]; then download "$2"; fi
    ;;
  "build 2") [ -e "$2/bin/assize" ] || cargo install --locked --path . --root "$2" --target-dir "$2/target" ;;
  *) echo "usage: ci-install.sh digest | download FOLDER | build FOLDER" >&2 && exit 1 ;;
esac
