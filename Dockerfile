# Builds the Debian package, and installs it in an image that runs the daemon. "Containers" in
# docs/operations.md says how to use it.

# The system that the program is built on and runs on.
ARG BASE=docker.io/library/debian:12-slim
# An image with the CUDA toolkit in /usr/local/cuda. For a CPU-only build, name one that has none.
ARG TOOLKIT=docker.io/nvidia/cuda:13.0.0-devel-ubuntu24.04

FROM ${TOOLKIT} AS linked
# That path is an absolute link, which buildah cannot follow when it mounts it. This one is relative.
RUN mkdir -p /usr/local/cuda/lib64 && ln -s "$(realpath --relative-to=/ /usr/local/cuda)" /toolkit

# When buildah mounts a stage, it leaves out a last step that it took from its cache.
FROM linked AS toolkit

FROM ${BASE} AS build
# As for ./dev: the GPUs to compile for, and OFF to leave out the person detector.
ARG CUDAARCHS
ARG CUTWATER_DETECTOR=ON
WORKDIR /src
COPY . .
# The container runtime supplies the driver's libraries, but not nvJPEG.
RUN --mount=type=bind,from=toolkit,source=/toolkit,target=/usr/local/cuda \
    ./dev package && \
    mkdir -p /out/lib && \
    mv build/cutwater_*.deb /out && \
    find /usr/local/cuda/lib64/ -name 'libnvjpeg.so.*' -exec cp -P -t /out/lib {} +

FROM ${BASE}
# With a mount in place of this copy, buildah's cache would keep the last build's package.
COPY --from=build /out /out
# The user's number is fixed, so that files on the host can be given to it.
RUN groupadd --gid 9780 cutwater && \
    useradd --uid 9780 --gid 9780 --home-dir /var/lib/cutwater --shell /usr/sbin/nologin cutwater && \
    install -d -o cutwater -g cutwater /var/lib/cutwater /var/cache/cutwater /run/cutwater && \
    apt-get update -qq && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      ca-certificates curl systemd-standalone-sysusers /out/cutwater_*.deb && \
    cp -RP /out/lib /usr/local && \
    rm -rf /out /var/lib/apt/lists/* && \
    ldconfig

# Without `video`, NVIDIA's runtime leaves out the libraries of NVDEC and NVENC.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video \
    STATE_DIRECTORY=/var/lib/cutwater \
    XDG_CACHE_HOME=/var/cache/cutwater \
    CUDA_CACHE_PATH=/var/cache/cutwater/cuda \
    HEALTH_URL=http://127.0.0.1:9780/healthz
USER 9780:9780
WORKDIR /var/lib/cutwater
VOLUME /var/lib/cutwater
EXPOSE 8554 9780

# With TLS, the certificate does not name 127.0.0.1. Each NVDEC camera takes about 0.1 s to open.
HEALTHCHECK --interval=15s --timeout=5s --start-period=5m \
  CMD curl --fail --silent --show-error --insecure --noproxy '*' "$HEALTH_URL"

ENTRYPOINT ["cutwater"]
CMD ["run", "--config", "/etc/cutwater/cutwater.yaml"]
