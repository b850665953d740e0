# shellcheck shell=sh
if ! command -v assize > /dev/null 2>&1; then
  echo "pre-commit: assize is not on PATH, so the ADRs cannot be checked. Install it, or add its folder to PATH." >&2
  exit 1
fi
assize_said=$(assize gate --staged 2>&1) || {
  printf '%s\n' "$assize_said" >&2
  exit 1
}
