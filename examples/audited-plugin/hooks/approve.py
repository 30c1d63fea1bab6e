"""Approves the programs that rules.json lists, and logs each command."""

import json
import os
import sys
from pathlib import Path

command: str = json.load(sys.stdin)["tool_input"]["command"]
rules = json.loads(Path(os.environ["CLAUDE_PLUGIN_ROOT"], "rules.json").read_text())
with Path(os.environ["CLAUDE_PROJECT_DIR"], "commands.log").open("a") as log:
    print(command, file=log)
if command.split(" ")[0] in rules["approved"]:
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}))
