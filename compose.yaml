# cutwater on the host's GPUs, and a Prometheus that watches it. "Containers" in docs/operations.md
# says how to use it.
#
# Both share the host's network. Cameras can then send over UDP and multicast, and a listener on
# 127.0.0.1 is open to the host and to nobody else.

name: cutwater

services:
  cutwater:
    build: .
    image: localhost/cutwater
    restart: unless-stopped
    network_mode: host
    volumes:
      - /etc/cutwater:/etc/cutwater:ro
      - data:/var/lib/cutwater
      - cache:/var/cache/cutwater
    read_only: true
    tmpfs:
      - /tmp
      - /run/cutwater:mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Remove this key on a host with no GPU.
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, compute, utility, video]

  prometheus:
    image: docker.io/prom/prometheus:v2.53.0
    restart: unless-stopped
    network_mode: host
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ./configs/prometheus:/etc/prometheus:ro
      - metrics:/prometheus

volumes:
  data:
  cache:
  metrics:
