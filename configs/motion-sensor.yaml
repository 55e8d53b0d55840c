# A motion sensor: raises events for two zones, and records only around motion.
# Watch them with `mosquitto_sub -v -t 'cutwater/#'`.

events:
  file: /var/lib/cutwater/events.jsonl
  snapshots: {dir: /var/lib/cutwater/snapshots, keep: 30d}
  mqtt: {url: "mqtt://127.0.0.1:1883"} # add `discovery: homeassistant` for Home Assistant

cameras:
  yard:
    source: rtsp://camera.example/stream1
    # user: admin
    # password_file: /etc/cutwater/yard
    stages:
      - graphcut
    # Points are [x, y], from [0, 0] at the top left to [1, 1] at the bottom right.
    zones:
      door:
        polygon: [[0.5, 0.2], [0.9, 0.2], [0.9, 1], [0.5, 1]]
        min_area: 0.02 # of the zone
        min_duration: 500ms
      gate:
        polygon: [[0, 0], [0.3, 0], [0.3, 0.2], [0, 0.2]]
    outputs:
      - record: {dir: /var/lib/cutwater/yard, when: motion, before: 5s, after: 10s, keep: 30d}
      - rtsp: {view: mask} # shows what counts as motion
