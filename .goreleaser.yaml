# Run through deploy/release, which sets the version. Nothing is published.
version: 2
project_name: flink-bp

builds:
  - main: ./cmd/flink-bp
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]

snapshot:
  version_template: "{{ .Env.FLINK_BP_VERSION }}"

archives:
  - wrap_in_directory: true
    builds_info: &root {owner: root, group: root}
    files:
      - {src: LICENSE, info: *root}
      - {src: CHANGELOG.md, info: *root}
      - {src: deploy/config.example.yaml, strip_parent: true, info: *root}
      - {src: deploy/slack-manifest*.yaml, strip_parent: true, info: *root}
      - {src: deploy/systemd/*, dst: systemd, strip_parent: true, info: *root}

nfpms:
  - formats: [deb]
    maintainer: The flink-bp project
    section: admin
    license: Apache-2.0
    description: |-
      Slack bot and command that diagnose slow Apache Flink jobs
      It tells the on-call engineer why a job is slow and what to change,
      from Flink's REST API alone.
    # The font draws Chinese names in pictures, and the unit reloads with procps' kill.
    dependencies: [ca-certificates, fonts-droid-fallback, procps]
    umask: 0o022
    contents:
      - {src: deploy/systemd/flink-bp.service, dst: /lib/systemd/system/flink-bp.service}
      - {src: deploy/systemd/config.yaml, dst: /etc/flink-bp/config.yaml, type: config, file_info: {mode: 0o644}}
      - {src: deploy/systemd/env, dst: /etc/flink-bp/env, type: config, file_info: {mode: 0o600}}
      - {src: deploy/config.example.yaml, dst: /usr/share/flink-bp/}
      - {src: deploy/slack-manifest*.yaml, dst: /usr/share/flink-bp/}
      - {src: CHANGELOG.md, dst: /usr/share/doc/flink-bp/}
      - {src: LICENSE, dst: /usr/share/doc/flink-bp/copyright}
    scripts:
      postinstall: deploy/deb/postinst
      preremove: deploy/deb/prerm
      postremove: deploy/deb/postrm

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
