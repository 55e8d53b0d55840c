# A privacy relay: hides a neighbour's window and everyone who walks by. Point the recorder or the
# public stream at rtsp://127.0.0.1:8554/street, and keep them away from the camera itself.

cameras:
  street:
    source: rtsp://camera.example/stream1
    # user: admin
    # password_file: /etc/cutwater/street
    stages:
      - graphcut
      # This covers the whole picture until the scene is learned and has been checked for people.
      - redact:
          style: pixelate # or blur, fill, background
          foreground: true
          # Points are [x, y], from [0, 0] at the top left to [1, 1] at the bottom right.
          polygons:
            - [[0, 0], [0.3, 0], [0.3, 0.4], [0, 0.4]]
    outputs:
      - rtsp
      - record: {dir: /var/lib/cutwater/street, keep: 7d, max_size: 50GB}
