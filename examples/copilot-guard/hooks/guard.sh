#!/bin/sh
jq -c 'select(.toolArgs.command // "" | contains("deploy-prod"))
  | {permissionDecision: "deny", permissionDecisionReason: "Deploys go through the pipeline."}'
