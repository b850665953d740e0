#!/usr/bin/env bash
# Installs Chromium, and fonts for it, unless a browser that Assize can find is there already.
set -euo pipefail

for name in chromium chromium-browser google-chrome google-chrome-stable; do
  if command -v "$name" >/dev/null; then exit 0; fi
done
if [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]; then exit 0; fi

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing Chromium" >&2
if command -v apt-get >/dev/null; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core fonts-liberation >/dev/null
elif command -v dnf >/dev/null; then
  as_root dnf install -y chromium dejavu-sans-fonts liberation-sans-fonts
elif command -v brew >/dev/null; then
  brew install --cask google-chrome
else
  echo "Found none of apt-get, dnf and brew. Install Chromium or Chrome, and put it on PATH." >&2
  exit 1
fi
