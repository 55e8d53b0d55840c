# What `./dev demo` runs: footage from Debian's opencv-doc, looped as if it were a camera.

cameras:
  demo:
    source: /usr/share/doc/opencv-doc/examples/data/vtest.avi
    loop: true
    stages:
      - median
      - graphcut
      - overlay
    outputs:
      - rtsp
      - rtsp: {name: mask, path: demo-mask, view: mask}
