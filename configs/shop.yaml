# One connection to a camera, and three audiences:
#   a recorder gets a redacted stream at rtsp://HOST:8554/shop, with a login that opens nothing else;
#   the shop's web site embeds a small redacted one from http://HOST:9780/hls/shop-web/index.m3u8;
#   the manager alone can open the untouched picture with its sound, which is also kept as evidence.
#
# To serve other machines, add `listen` and `tls` under `http` and `rtsp`, as docs/security.md shows,
# and replace each `password` with a `password_file`.

http:
  allow_origins: ["https://shop.example"]

auth:
  user: manager
  password: change-me-manager
  viewers:
    nvr: {password: change-me-nvr, paths: [shop]}
  public: [shop-web]

cameras:
  shop:
    source: rtsp://camera.example/stream1
    stages: [graphcut, redact]
    outputs:
      - rtsp
      - hls: {path: shop-web, max_fps: 5, stages: [{scale: {width: 640}}]}
      - rtsp: {name: original, path: shop-original, view: source, unredacted: true, audio: true}
      - record:
          name: evidence
          dir: /var/lib/cutwater/evidence
          view: source
          unredacted: true
          audio: true
          keep: 14d
