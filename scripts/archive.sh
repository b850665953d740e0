#!/usr/bin/env bash
# archive.sh PROGRAM FOLDER: packs a program built for this machine with its completions, man page, schema and licences.
set -euo pipefail

program=$1
checkout=$(dirname "$0")/..
version=$("$program" --version)
name="assize-${version##* }-$(rustc --print host-tuple)"
folder=$2/$name

mkdir -p "$folder/completions"
cp "$program" "$checkout"/{README.md,LICENSE-MIT,LICENSE-APACHE,assize.schema.json} "$folder"
"$program" completions man > "$folder/assize.1"
for pair in bash:assize.bash zsh:_assize fish:assize.fish powershell:_assize.ps1 elvish:assize.elv; do
  "$program" completions "${pair%:*}" > "$folder/completions/${pair#*:}"
done

cd "$2"
case $name in
  *-windows-*) 7z a "$name.zip" "$name" ;;
  *) tar -czf "$name.tar.gz" "$name" ;;
esac
rm -r "$name"
