#!/usr/bin/env bash
# HiveOS runs this to mine, stops it with Ctrl+C, and runs it again if it ends by itself.
set -eo pipefail
cd "$(dirname "$0")"
# shellcheck source=systemd/hiveos/h-manifest.conf.in
source ./h-manifest.conf

mapfile -t arguments <"$CUSTOM_CONFIG_FILENAME"
mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")"
# tee outlives Ctrl+C, so that the log has what hashwarp says as it stops.
bin/hashwarp run --state-dir "$HASHWARP_STATE" "${arguments[@]}" --socket "$HASHWARP_SOCKET" 2>&1 |
    tee --append --ignore-interrupts "$CUSTOM_LOG_BASENAME.log"
