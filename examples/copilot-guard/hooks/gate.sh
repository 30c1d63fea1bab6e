#!/bin/sh
[ -f CHANGES.md ] || echo '{"decision": "block", "reason": "CHANGES.md is still missing."}'
