#!/usr/bin/env bash
# HiveOS sources this before each start, with the flight sheet's fields and h-manifest.conf in
# scope. It writes hashwarp's arguments, one to a line. The parentheses keep our variables to us.
(
    umask 077
    {
        # The pools are separated by spaces or lines, and are a failover list.
        read -rd '' -a urls <<<"${CUSTOM_URL//$'\r'/ }" || true
        for url in "${urls[@]}"; do
            printf '%s\n' "--url=$url" ${CUSTOM_TEMPLATE:+"--user=$CUSTOM_TEMPLATE"} \
                ${CUSTOM_PASS:+"--password=$CUSTOM_PASS"}
        done
        # xargs splits the extra arguments at spaces and honours quotes, but runs nothing in them.
        xargs -r printf '%s\n' <<<"${CUSTOM_USER_CONFIG//$'\r'/ }"
    } >"$CUSTOM_CONFIG_FILENAME" && exit
    # A miner with half of its arguments might mine on the wrong cards, or with no heat limit.
    rm -f "$CUSTOM_CONFIG_FILENAME"
    echo "hashwarp: cannot use the flight sheet's extra config arguments; check their quotes" >&2
    exit 1
)
