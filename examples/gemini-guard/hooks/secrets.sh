#!/bin/sh
jq -c 'if .tool_input.file_path | endswith("secrets.txt")
  then {decision: "deny", reason: "Secrets are off limits."} else {} end'
