# The context is the project's root. The base is Debian 12 or 13.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
# A .deb that scripts/package has made for the same system. Without one, it is compiled here.
ARG PACKAGE=
WORKDIR /src
COPY . .
RUN cp "${PACKAGE:-$(scripts/package deb)}" /remora.deb

FROM ${BASE_IMAGE}
COPY --from=build /remora.deb /tmp/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /tmp/remora.deb curl \
    && rm -rf /tmp/remora.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data remora \
    && install -d -o remora -g remora -m 0700 /data /access /models \
    && install -d -o remora -g remora -m 0755 /database
COPY docker/first-start /usr/local/bin/
USER 10001
ENV REMORA_HOME=/data REMORA_MODELS_DIR=/models REMORA_LOG_FORMAT=json \
    REMORA_METRICS_LISTEN=0.0.0.0:9403 READY_URL=http://127.0.0.1:9403/readyz
HEALTHCHECK --interval=3s --timeout=5s --start-period=60s CMD curl -fsk --noproxy '*' "$READY_URL"
# The gateway, the index, and the index's metrics.
EXPOSE 8402 8403 9403
CMD ["remora-index", "--listen", "0.0.0.0:8403"]
