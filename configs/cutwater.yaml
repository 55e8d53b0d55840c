# The config of cutwater.service, at /etc/cutwater/cutwater.yaml. Put in your cameras, then:
#
#   sudo -u cutwater cutwater check /etc/cutwater/cutwater.yaml
#   sudo systemctl enable --now cutwater    # the first time
#   sudo systemctl reload cutwater          # after a change
#
# The live page is then at http://127.0.0.1:9780/. In /usr/share/doc/cutwater/docs,
# getting-started.md has a walkthrough, and configuration.md leads to every key.

device: auto # or cpu, cuda, cuda:N

# Only this machine can reach these addresses. Any other, such as 0.0.0.0, needs `auth`.
http: {listen: 127.0.0.1:9780}
rtsp: {listen: 127.0.0.1:8554}
# auth:
#   user: viewer
#   password_file: /etc/cutwater/password

# Where events go, such as motion or a camera going down.
# events:
#   file: /var/lib/cutwater/events.jsonl
#   mqtt: {url: "mqtt://127.0.0.1:1883"}

# These apply to every camera that does not set the same key itself.
defaults:
  transport: auto
  # stall_timeout: 3s # without this, cutwater learns how long each camera may be silent

cameras:
  lobby:
    source: rtsp://camera.example/stream1 # `cutwater probe URL` tries one
    # user: admin
    # password_file: /etc/cutwater/lobby
    stages:
      - median: {size: 3}
      - graphcut
      - overlay: {style: outline, color: "#ffd000"} # or `- redact`, to hide what moves
    outputs:
      - rtsp # rtsp://127.0.0.1:8554/lobby
      # The service may write only under /var/lib/cutwater.
      - record: {dir: /var/lib/cutwater/lobby, segment: 60s, keep: 7d, max_size: 50GB}
