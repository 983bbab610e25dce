groups:
  - name: hashwarp
    rules:
      # A daemon that has died serves no metric. Its target is known by its job's name, or by what
      # it served in the last week.
      - alert: HashwarpDown
        expr: >
          up{job=~".*hashwarp.*"} == 0
          or up == 0 and on (job, instance) last_over_time(hashwarp_build_info[7d])
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The daemon at {{ $labels.instance }} does not answer"}

      # Service discovery, as in Kubernetes, removes a dead daemon's target, so nothing is down. A
      # fleet that was made smaller on purpose raises this too, for an hour.
      - alert: HashwarpFewerDaemons
        expr: count(hashwarp_build_info) < quantile_over_time(0.9, count(hashwarp_build_info)[1h:1m])
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Fewer daemons answer than did in the last hour: {{ $value }}"}

      - alert: HashwarpAbsent
        expr: absent(hashwarp_build_info)
        for: 10m
        labels: {severity: critical}
        annotations: {summary: No daemon answers}

      - alert: HashwarpDeviceDown
        expr: avg_over_time(hashwarp_device_up[5m]) < 0.5
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.device }} is failed or parked"}

      - alert: HashwarpNoPool
        expr: max without (pool) (hashwarp_pool_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No pool has a job}

      - alert: HashwarpRejects
        expr: >
          sum without (verdict) (increase(hashwarp_pool_shares_total{verdict=~"rejected|stale"}[30m]))
          > 3 + 0.05 * sum without (verdict) (increase(hashwarp_pool_shares_total[30m]))
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pool }} refuses over 5% of shares"}

      - alert: HashwarpUnderpaid
        expr: hashwarp_pool_payout_warning{kind="short"} == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pool }} would pay you under 90% of a block"}

      - alert: HashwarpHot
        expr: >
          max_over_time(hashwarp_device_temperature_celsius[5m]) > 83
          or max without (state) (max_over_time(hashwarp_device_state{state="hot"}[5m]))
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.device }} runs hot"}

      - alert: HashwarpHardwareErrors
        expr: increase(hashwarp_device_hardware_errors_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.device }} computes wrongly"}

      - alert: HashwarpBlockFound
        expr: delta(hashwarp_lifetime_blocks_total[1h]) > 0
        labels: {severity: info}
        annotations: {summary: A block was found}

      - alert: HashwarpBlockLost
        expr: hashwarp_block_lost == 1
        labels: {severity: critical}
        annotations: {summary: "A block was rejected or orphaned; see hashwarp blocks"}
