FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /flink-bp ./cmd/flink-bp

FROM debian:bookworm-slim
# The font draws Chinese names in pictures, and curl is for the health check.
# Time zones are compiled into the binary.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl fonts-droid-fallback \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 /var/lib/flink-bp /var/backups/flink-bp \
    && install -d /etc/flink-bp \
    && echo 'listen: ":8080"' > /etc/flink-bp/config.yaml
COPY --from=build /flink-bp /usr/local/bin/flink-bp
COPY LICENSE /usr/share/doc/flink-bp/LICENSE
USER 65532:65532
# data_dir starts from here, so by default the store is on the volume.
WORKDIR /var/lib/flink-bp
VOLUME /var/lib/flink-bp
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["flink-bp"]
CMD ["serve", "--config", "/etc/flink-bp/config.yaml"]
