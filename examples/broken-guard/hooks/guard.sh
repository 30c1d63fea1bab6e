#!/bin/sh
# Broken on purpose: exit 1 blocks nothing. With exit 2 it works.
if grep -q deploy-prod; then
  echo "Deploys go through the pipeline." >&2
  exit 1
fi
