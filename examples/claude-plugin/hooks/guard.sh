#!/bin/sh
# A merge needs green checks, and the diff must have been read earlier in the session.
[ "${MERGE_GUARD:-on}" = off ] && exit
payload=$(cat)
diff_was_read=/tmp/merge-guard-$(printf %s "$payload" | jq -r .session_id)
reply() { jq -n "{hookSpecificOutput: {hookEventName: \"PreToolUse\", $1}}"; }
deny() { reply "permissionDecision: \"deny\", permissionDecisionReason: \"$1\""; }

case $(printf %s "$payload" | jq -r .tool_input.command) in
  "gh pr diff"*)
    touch "$diff_was_read"
    reply 'additionalContext: "Look out for changed tests."'
    ;;
  "gh pr merge"*)
    if ! gh pr checks >/dev/null; then
      deny "The checks are failing."
    elif [ ! -f "$diff_was_read" ]; then
      deny "Read the diff first."
    fi
    ;;
esac
