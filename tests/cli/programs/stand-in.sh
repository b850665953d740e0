#!/usr/bin/env bash
# Stands in for the agent program that it is named after. It refuses arguments that the real one does not
# document, and a call that lacks one of the safeguards. Its answers and what it saw are kept in $HOME.
set -euo pipefail

refuse() {
  echo "$*" >&2
  exit 64
}

program=$(basename "$0")
case $program in
  claude)
    switches="--print --verbose --no-session-persistence --safe-mode --strict-mcp-config"
    options="--output-format --model --setting-sources --tools --permission-mode --settings --json-schema"
    needed=("--output-format stream-json" "--tools Read,Grep,Glob" "--permission-mode dontAsk" "--setting-sources user")
    [ "${CLAUDE_CODE_DISABLE_ATTACHMENTS-}" = 1 ] || refuse "@path would attach any file"
    ;;
  codex)
    switches="exec --json --ephemeral --skip-git-repo-check --ignore-user-config --ignore-rules -"
    options="--model --output-schema --disable --config"
    needed=("--disable hooks" 'default_permissions="assize"' '":root" = "read"' '/.assize" = "deny"')
    ;;
  cursor-agent)
    switches="--print --trust"
    options="--output-format --mode --model"
    needed=("--output-format stream-json" "--mode ask")
    ;;
  copilot)
    switches="--available-tools=view,glob,grep,rg --disable-builtin-mcps --no-ask-user --disallow-temp-dir"
    switches+=" --no-custom-instructions --no-auto-update --no-remote-export"
    options="--output-format --model --usage-output-file"
    needed=("--output-format json")
    ;;
  gemini)
    switches=""
    options="--output-format --model --approval-mode --extensions --allowed-mcp-server-names"
    needed=("--output-format stream-json" "--approval-mode default" "--extensions none")
    [ "${GEMINI_CLI_TRUST_WORKSPACE-}" = true ] || refuse "the folder is not trusted"
    grep -qF '"hooksConfig":{"enabled":false}' .gemini/settings.json || refuse "it would run hooks"
    ;;
esac
for part in $switches $options "${needed[@]}" "--model big-1"; do
  [[ " $* " == *"$part"* ]] || refuse "missing: $part"
done
[[ $* != *"You take part"* ]] || refuse "the brief is in the arguments"
while [ $# -gt 0 ]; do
  case $1 in
    --settings) grep -qF 'Read(./.assize/**)' "$2" || refuse "the journal can be read" ;;
    --output-schema) grep -q '"properties"' "$2" || refuse "no schema" ;;
    --usage-output-file)
      echo '{"modelMetrics":{"big-1":{"usage":{"inputTokens":100,"cacheReadTokens":20,"outputTokens":5}}}}' >"$2"
      ;;
  esac
  if [[ " $switches " == *" $1 "* ]]; then
    shift
  elif [[ " $options " == *" $1 "* ]]; then
    shift 2
  else
    refuse "unknown option $1"
  fi
done
[ "${ASSIZE_REVIEWER-}" = 1 ] || refuse "it would set off the hooks"
[ -z "${ASSIZE_SIGNING_KEY+set}" ] || refuse "it was given the signing key"
[ -d docs/adr ] || refuse "it is not at the repository's root"
[ -e .git ] || { grep -R '' . >"$HOME/files-$$" && mv "$HOME/files-$$" "$HOME/files"; }

brief=$(tee "$HOME/brief-$$")
answer=review
[[ ! -e $HOME/slip || $brief == *"That answer cannot be used"* ]] || answer=slip
object=$(<"$HOME/$answer")
string=$(<"$HOME/$answer.quoted")

echo "A new version is available."
if [ -e "$HOME/events" ]; then
  events=$(<"$HOME/events")
  echo "${events//ANSWER/"$string"}"
  exit
fi
case $program in
  claude)
    echo '{"type":"system","subtype":"init","model":"big-1"}'
    echo '{"type":"assistant","message":{"model":"big-1-20260101","content":[]}}'
    echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","structured_output":'"$object"',"usage":{"input_tokens":70,"cache_creation_input_tokens":10,"cache_read_input_tokens":20,"output_tokens":5}}'
    ;;
  codex)
    echo '{"type":"error","message":"Reconnecting... 1/5"}'
    echo '{"type":"item.completed","item":{"type":"agent_message","text":"I will look."}}'
    echo '{"type":"item.completed","item":{"type":"agent_message","text":'"$string"'}}'
    echo '{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":20,"output_tokens":5}}'
    ;;
  cursor-agent)
    echo '{"type":"system","subtype":"init","model":"Big 1"}'
    echo '{"type":"assistant","message":{"content":[{"type":"text","text":"I will look."}]}}'
    echo '{"type":"assistant","message":{"content":[{"type":"text","text":'"$string"'}]}}'
    echo '{"type":"result","subtype":"success","is_error":false,"result":"I will look.{}","usage":{"inputTokens":80,"cacheReadTokens":20,"outputTokens":5}}'
    ;;
  copilot)
    echo '{"type":"assistant.message","data":{"model":"big-1","content":"I will look.","toolRequests":[{}]}}'
    echo '{"type":"assistant.message","data":{"model":"big-1","content":'"$string"',"toolRequests":[]}}'
    echo '{"type":"result","exitCode":0}'
    ;;
  gemini)
    echo '{"type":"message","role":"assistant","content":"I will look {here}.","delta":true}'
    echo '{"type":"tool_use","tool_name":"glob"}'
    echo '{"type":"message","role":"assistant","content":'"$string"',"delta":true}'
    echo '{"type":"message","role":"assistant","content":" ","delta":true}'
    echo '{"type":"result","status":"success","stats":{"input_tokens":100,"cached":20,"output_tokens":5,"models":{"big-1-001":{"output_tokens":4},"small":{"output_tokens":1}}}}'
    ;;
esac
