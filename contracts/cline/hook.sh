#!/bin/sh
# shellcheck disable=SC2086,SC2154 # The probe fills the command in.
exec ${command}
