# For `promtool test rules`. Each alert has a series that must fire, beside some that must not.

rule_files: [../../configs/prometheus/alerts.yml]

tests:
  - name: an instance that stays down, but neither a restart nor another job
    interval: 1m
    input_series:
      - {series: 'up{job="cutwater", instance="dead"}', values: 1 0 0 0}
      - {series: 'up{job="cutwater", instance="restarting"}', values: 1 1 1 0}
      - {series: 'up{job="node", instance="dead"}', values: 0 0 0 0}
    alert_rule_test:
      - alertname: CutwaterInstanceDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: cutwater, instance: dead}
            exp_annotations:
              summary: cutwater on dead cannot be scraped
              description: See `systemctl status cutwater`, and the error on Prometheus's targets page.

  - name: a camera that stays down, but not a short outage
    interval: 1m
    input_series:
      - {series: 'cutwater_camera_up{camera="dead"}', values: 1 0 0 0}
      - {series: 'cutwater_camera_up{camera="rebooting"}', values: 1 1 0 0}
    alert_rule_test:
      - alertname: CutwaterCameraDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, camera: dead}
            exp_annotations:
              summary: Camera dead sends no frames
              description: The live page and the log give the cause. It is being retried.

  - name: steady losses that add up, but neither max_fps, one burst nor a camera that is down
    interval: 1m
    input_series:
      - {series: 'cutwater_frames_received_total{camera="lossy"}', values: 0+1000x10}
      - {series: 'cutwater_frames_dropped_total{camera="lossy", reason="overload"}', values: 0+8x10}
      - {series: 'cutwater_frames_dropped_total{camera="lossy", reason="damaged"}', values: 0+7x10}
      - {series: 'cutwater_frames_received_total{camera="capped"}', values: 0+1000x10}
      - {series: 'cutwater_frames_dropped_total{camera="capped", reason="rate"}', values: 0+500x10}
      - {series: 'cutwater_frames_received_total{camera="burst"}', values: 0+1000x10}
      - {series: 'cutwater_frames_dropped_total{camera="burst", reason="damaged"}', values: 0x8 900x1}
      - {series: 'cutwater_frames_received_total{camera="down"}', values: 0x10}
      - {series: 'cutwater_frames_dropped_total{camera="down", reason="damaged"}', values: 0x10}
    alert_rule_test:
      - alertname: CutwaterFramesLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, camera: lossy}
            exp_annotations:
              summary: Camera lossy loses 1.5% of its frames
              description: The reason `overload` points to this box, and `damaged` to the network.

  - name: two slow frames in 100, but not one in 200
    interval: 1m
    input_series:
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="slow", le="0.2"}', values: 0+98x10}
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="slow", le="0.5"}', values: 0+100x10}
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="slow", le="+Inf"}', values: 0+100x10}
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="fast", le="0.2"}', values: 0+199x10}
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="fast", le="0.5"}', values: 0+200x10}
      - {series: 'cutwater_frame_latency_seconds_bucket{camera="fast", le="+Inf"}', values: 0+200x10}
    alert_rule_test:
      - alertname: CutwaterLatencyHigh
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, camera: slow}
            exp_annotations:
              summary: Camera slow has a p99 latency of 350ms
              description: The dashboard shows which stage takes the time.

  - name: an output that fails at each retry, but not one that failed once
    interval: 1m
    input_series:
      - {series: 'cutwater_output_errors_total{camera="a", output="record"}', values: 0+1x10}
      - {series: 'cutwater_output_errors_total{camera="a", output="push"}', values: 0x6 1x3}
    alert_rule_test:
      - alertname: CutwaterOutputFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, camera: a, output: record}
            exp_annotations:
              summary: Output record of camera a keeps failing
              description: The live page and the log give the cause, such as a full disk.

  - name: an output whose login is refused now and then, until it sends again
    interval: 1m
    input_series:
      - {series: 'cutwater_output_errors_total{camera="a", output="push"}', values: 0 1x14 2x20}
      - series: 'cutwater_output_latency_seconds_count{camera="a", output="push"}'
        values: 0x30 100+100x4
    alert_rule_test:
      - alertname: CutwaterOutputFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, camera: a, output: push}
            exp_annotations:
              summary: Output push of camera a keeps failing
              description: The live page and the log give the cause, such as a full disk.
      - {alertname: CutwaterOutputFailing, eval_time: 32m, exp_alerts: []}

  - name: one alert for all of a box's cameras that fell back
    interval: 1m
    input_series:
      - {series: 'cutwater_cpu_fallback{instance="x", camera="a", part="stages"}', values: 1x5}
      - {series: 'cutwater_cpu_fallback{instance="x", camera="b", part="stages"}', values: 1x5}
      - {series: 'cutwater_cpu_fallback{instance="y", camera="c", part="stages"}', values: 0x5}
    alert_rule_test:
      - alertname: CutwaterCpuFallback
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: x, part: stages}
            exp_annotations:
              summary: The stages of 2 camera(s) on x fell back to the CPU
              description: >-
                `cutwater devices` and the log say why. If the CPU is meant, write `device: cpu` or
                `decoder: software`.

  - name: a refused config, until a good one is loaded
    interval: 1m
    input_series:
      - {series: 'cutwater_config_last_reload_successful{instance="x"}', values: 1 0 0 1}
    alert_rule_test:
      - alertname: CutwaterReloadFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: x}
            exp_annotations:
              summary: cutwater on x refused its config
              description: The old config still runs. `systemctl status cutwater` gives the reason.
      - {alertname: CutwaterReloadFailed, eval_time: 3m, exp_alerts: []}

  - name: a broker that stays down, but not one that restarts
    interval: 1m
    input_series:
      - {series: 'cutwater_event_sink_up{instance="x", sink="mqtt"}', values: 0x10}
      - {series: 'cutwater_event_sink_up{instance="y", sink="mqtt"}', values: 1 1 1 1 0 0 0 1}
    alert_rule_test:
      - alertname: CutwaterEventSinkDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, instance: x, sink: mqtt}
            exp_annotations:
              summary: Events on x do not reach their mqtt sink
              description: The live page and the log give the cause, such as a dead broker or a full disk.

  - name: a mask that is rarely trusted, but not one scene change or a camera that is down
    interval: 1m
    input_series:
      - {series: 'cutwater_mask_trusted{camera="a"}', values: 0 0 0 1 0 0 0 1 0 0 0}
      - {series: 'cutwater_mask_trusted{camera="b"}', values: 0 1 1 1 1 1 1 1 1 1 0}
      - {series: 'cutwater_mask_trusted{camera="c"}', values: 0x10}
      - {series: 'cutwater_camera_up{camera="a"}', values: 1x10}
      - {series: 'cutwater_camera_up{camera="b"}', values: 1x10}
      - {series: 'cutwater_camera_up{camera="c"}', values: 0x10}
    alert_rule_test:
      - alertname: CutwaterMaskUntrusted
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, camera: a}
            exp_annotations:
              summary: Camera a keeps learning its scene
              description: >-
                Meanwhile it raises no motion, and redaction covers everything. Look for a shaking
                camera, flickering light or a picture size that changes.
