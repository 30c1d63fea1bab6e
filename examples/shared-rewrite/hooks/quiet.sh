#!/bin/sh
# Makes `git status` short. Claude Code and Codex share this payload and this reply.
jq -c 'select(.tool_input.command == "git status") | {hookSpecificOutput: {
  hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: {command: "git status --short"}}}'
