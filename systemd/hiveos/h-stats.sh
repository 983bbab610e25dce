#!/usr/bin/env bash
# HiveOS's agent sources this, and then reads $khs and $stats. It must neither exit nor hang.

# Prints the statistics as HiveOS wants them, or nothing if hashwarp does not answer.
hashwarp_stats() (
    cd "$(dirname "${BASH_SOURCE[0]}")" || exit
    # shellcheck source=systemd/hiveos/h-manifest.conf.in
    source ./h-manifest.conf
    # HiveOS matches a rate to a card by its PCI bus, which nvidia-smi gives as in "GPU-..., 0x0A".
    buses=$(timeout 5 nvidia-smi --query-gpu=uuid,pci.bus --format=csv,noheader 2>/dev/null |
        while IFS=', ' read -r uuid bus; do
            [[ $bus != 0x* ]] || printf '{"%s": %d}\n' "$uuid" "$bus"
        done | jq --slurp 'add // {}')
    timeout 5 bin/hashwarp status --json --socket "$HASHWARP_SOCKET" 2>/dev/null |
        jq --compact-output --argjson buses "$buses" '{
            hs: [.devices[] | (.hashrate // 0) / 1000],
            hs_units: "khs",
            temp: [.devices[].temperature],
            fan: [.devices[].fan],
            bus_numbers: [.devices[] | $buses[.uuid]],
            uptime: (.uptime | floor),
            ar: [.shares.accepted, .shares.rejected + .shares.stale],
            algo: "sha256",
            ver: .version
        }'
)

stats=$(hashwarp_stats)
stats=${stats:-null}
# shellcheck disable=SC2034 # the agent reads it
khs=$(jq '.hs // [] | add // 0' <<<"$stats")
