groups:
  - name: cutwater
    rules:
      - alert: CutwaterInstanceDown
        expr: up{job="cutwater"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "cutwater on {{ $labels.instance }} cannot be scraped"
          description: See `systemctl status cutwater`, and the error on Prometheus's targets page.

      - alert: CutwaterCameraDown
        expr: cutwater_camera_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} sends no frames"
          description: The live page and the log give the cause. It is being retried.

      # Frames that are skipped for max_fps or at a stop are not lost.
      - alert: CutwaterFramesLost
        expr: |
          sum without (reason) (rate(cutwater_frames_dropped_total{reason!~"rate|shutdown"}[2m]))
            / rate(cutwater_frames_received_total[2m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} loses {{ $value | humanizePercentage }} of its frames"
          description: The reason `overload` points to this box, and `damaged` to the network.

      - alert: CutwaterLatencyHigh
        expr: histogram_quantile(0.99, rate(cutwater_frame_latency_seconds_bucket[2m])) > 0.2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} has a p99 latency of {{ $value | humanizeDuration }}"
          description: The dashboard shows which stage takes the time.

      # A broken output fails at each retry. One failure leaves the window before `for` is over.
      # A refused login is retried only every 15 minutes, which the second case is for.
      - alert: CutwaterOutputFailing
        expr: |
          rate(cutwater_output_errors_total[5m]) > 0
            or changes(cutwater_output_errors_total[35m]) >= 2
              and rate(cutwater_output_latency_seconds_count[5m]) == 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: "Output {{ $labels.output }} of camera {{ $labels.camera }} keeps failing"
          description: The live page and the log give the cause, such as a full disk.

      - alert: CutwaterEventSinkDown
        expr: cutwater_event_sink_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Events on {{ $labels.instance }} do not reach their {{ $labels.sink }} sink"
          description: The live page and the log give the cause, such as a dead broker or a full disk.

      # A mean, so that a mask that is trusted only for moments counts too.
      - alert: CutwaterMaskUntrusted
        expr: avg_over_time(cutwater_mask_trusted[5m]) < 0.5 and cutwater_camera_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} keeps learning its scene"
          description: >-
            Meanwhile it raises no motion, and redaction covers everything. Look for a shaking camera,
            flickering light or a picture size that changes.

      # One alert for a box, since a missing driver moves all its cameras at once.
      - alert: CutwaterCpuFallback
        expr: sum without (camera) (cutwater_cpu_fallback) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.part }} of {{ $value }} camera(s) on {{ $labels.instance }} fell back to the CPU"
          description: >-
            `cutwater devices` and the log say why. If the CPU is meant, write `device: cpu` or
            `decoder: software`.

      - alert: CutwaterReloadFailed
        expr: cutwater_config_last_reload_successful == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "cutwater on {{ $labels.instance }} refused its config"
          description: The old config still runs. `systemctl status cutwater` gives the reason.
