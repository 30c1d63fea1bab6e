#!/bin/sh
echo '{"additionalContext": "Record each change in CHANGES.md."}'
