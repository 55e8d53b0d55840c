# A config to start from. Copy it to /etc/cutwater/cutwater.yaml, put in your cameras, and try it
# with `cutwater check /etc/cutwater/cutwater.yaml`.

device: auto # or cpu, cuda, cuda:N

# Only this machine can reach these addresses. Any other, such as 0.0.0.0, needs `auth`.
http: {listen: 127.0.0.1:9780}
rtsp: {listen: 127.0.0.1:8554}
# auth: {user: viewer, password_file: /etc/cutwater/password}

# For every camera that does not set the same key itself.
defaults:
  transport: tcp
  stall_timeout: 3s

cameras:
  lobby:
    source: rtsp://camera.example/stream1 # `cutwater probe URL` tries one
    # user: admin
    # password_file: /etc/cutwater/lobby
    stages:
      - median: {size: 3}
      - graphcut
      - overlay: {style: outline, color: "#ffd000"}
    outputs:
      - rtsp # rtsp://127.0.0.1:8554/lobby
      - record: {dir: /var/lib/cutwater/lobby, segment: 60s, keep: 7d, max_size: 50GB}
