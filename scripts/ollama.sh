#!/usr/bin/env bash
# Runs a command beside a private Ollama server that has one small model, `smollm2`.
#
#   scripts/ollama.sh                  a two-round debate on a copy of examples/
#   scripts/ollama.sh COMMAND [ARG…]   the command, with OLLAMA_HOST set
#
# The first run downloads Ollama and the model into ~/.cache/assize/ollama. No key is needed.
# The model shows that the wiring works. It is far too small to judge a decision.
set -euo pipefail

readonly ollama_version=0.24.0
readonly weights=HuggingFaceTB/SmolLM2-135M-Instruct
readonly revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
readonly model=smollm2

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/assize/ollama
ollama=$cache/$ollama_version/bin/ollama
scratch=$(mktemp -d)
server=

say() { echo "ollama.sh: $*" >&2; }

fail() {
    say "$@"
    exit 1
}

clean_up() {
    if [[ -n $server ]]; then
        kill "$server" 2>/dev/null || true
        wait "$server" 2>/dev/null || true
    fi
    rm -rf "$scratch"
}

# Downloads URL to FILE unless it is there. An interrupted download leaves no FILE.
download() {
    [[ -f $2 ]] && return
    mkdir -p "$(dirname "$2")"
    curl --fail --silent --show-error --location --retry 3 --output "$2.$$" "$1" || fail "cannot download $1"
    mv "$2.$$" "$2"
}

conda_platform() {
    case "$(uname -sm)" in
    "Linux x86_64") echo linux-64 ;;
    "Linux aarch64") echo linux-aarch64 ;;
    "Darwin x86_64") echo osx-64 ;;
    "Darwin arm64") echo osx-arm64 ;;
    *) fail "there is no build of Ollama for $(uname -sm) on conda-forge" ;;
    esac
}

install_ollama() {
    local prefix=$cache/$ollama_version micromamba platform
    [[ -f $prefix/installed ]] && return
    if ! micromamba=$(type -P micromamba); then
        platform=$(conda_platform)
        micromamba=$cache/micromamba
        download "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" \
            "$micromamba"
        chmod +x "$micromamba"
    fi
    say "installing Ollama $ollama_version in $cache"
    rm -rf "$prefix"
    "$micromamba" create --yes --quiet --root-prefix "$cache/mamba" --prefix "$prefix" \
        --override-channels --channel conda-forge "ollama=$ollama_version=cpu*" >&2
    touch "$prefix/installed"
}

# Port 0 lets the system choose. The server keeps its key and models under HOME, so it gets its own.
start_server() {
    local log=$scratch/server.log address
    touch "$log"
    HOME=$cache OLLAMA_HOST=127.0.0.1:0 OLLAMA_MODELS=$cache/models OLLAMA_NO_CLOUD=1 \
        "$ollama" serve >"$log" 2>&1 &
    server=$!
    for _ in {1..300}; do
        address=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\) .*/\1/p' "$log")
        if [[ -n $address ]]; then
            export OLLAMA_HOST=$address
            return
        fi
        kill -0 "$server" 2>/dev/null || break
        sleep 0.2
    done
    cat "$log" >&2
    fail "Ollama did not start; its log is above"
}

# A model this small fills every list to its limit, so the template shows it a nearly empty answer first.
# It gets half the cores, since its threads spin while any of them waits for one.
import_model() {
    local folder=$cache/$revision threads file
    threads=$((($(getconf _NPROCESSORS_ONLN) + 1) / 2))
    cat >"$scratch/Modelfile" <<EOF
FROM "$folder"
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
{"notes":[],"findings":[],"scope":{"concern":"","split_into":[]},"reason":"It holds.","blocking":[],"route":"none"}<|im_end|>
<|im_start|>user
Answer as briefly again.<|im_end|>
<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER repeat_penalty 1
PARAMETER num_thread $threads
EOF
    cmp -s "$scratch/Modelfile" "$cache/Modelfile" && "$ollama" show "$model" >/dev/null 2>&1 && return
    say "importing $weights"
    for file in config.json generation_config.json special_tokens_map.json tokenizer.json \
        tokenizer_config.json model.safetensors; do
        download "${HF_ENDPOINT:-https://huggingface.co}/$weights/resolve/$revision/$file" "$folder/$file"
    done
    if ! "$ollama" create "$model" --quantize q8_0 --file "$scratch/Modelfile" >"$scratch/import.log" 2>&1; then
        cat "$scratch/import.log" >&2
        fail "Ollama could not import the model; delete $cache and try again"
    fi
    cp "$scratch/Modelfile" "$cache/Modelfile"
}

# The example is flawed, so a failed review (exit 2) is the expected end.
review_example() {
    "$@" review 102 --model "ollama/$model" --max-rounds 2 || [[ $? == 2 ]] || fail "the review did not finish"
}

debate() {
    local assize=(assize) copy adr=docs/adr/0102-send-overdue-reminders-from-a-queue.md
    if type -P cargo >/dev/null; then
        assize=(cargo run --quiet --manifest-path "$root/Cargo.toml" --)
    fi
    copy=$(mktemp -d)
    cp -R "$root/examples/." "$copy"
    cd "$copy"
    git init --quiet
    printf '[limits]\nmax_output_tokens = 1000\n' >assize.toml
    review_example "${assize[@]}"
    say "as the author, taking the password out of the ADR for a second round"
    sed 's|redis://[^@]*@|redis://|' "$adr" >"$scratch/edited.md"
    cp "$scratch/edited.md" "$adr"
    review_example "${assize[@]}"
    say "the copy, with the debate's log, is in $copy"
}

trap clean_up EXIT
install_ollama
start_server
import_model
if (($#)); then "$@"; else debate; fi
