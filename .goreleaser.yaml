# goreleaser release --snapshot --clean builds everything into dist/ and publishes nothing.
version: 2
project_name: plume

builds:
  - &program
    id: plume
    binary: plume
    main: ./cmd/plume
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/plume-forecast/plume/cmd/internal/job.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: # a wheel around each binary; this needs Python with hatchling
        - cmd: python3 -m hatchling build --target wheel --directory ../dist/wheels
          dir: python
          env:
            - PLUME_WHEEL_BINARY={{ .Path }}
            - PLUME_WHEEL_TARGET={{ .Os }}/{{ .Arch }}
            - PLUME_WHEEL_VERSION={{ .RawVersion }}{{ if .IsSnapshot }}.dev0{{ else }}{{ .Prerelease }}{{ end }}
  - <<: *program
    id: plume-cluster
    binary: plume-cluster
    main: ./cmd/plume-cluster
    hooks: {}

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish; do CGO_ENABLED=0 go run -trimpath ./cmd/plume completion $shell > completions/plume.$shell || exit; done'

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs, completions, configs/*.*]

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Time series forecasts with calibrated bands
    homepage: https://github.com/plume-forecast/plume
    maintainer: The plume project <plume-forecast@users.noreply.github.com>
    license: MIT
    section: science
    recommends: [ca-certificates]
    suggests: [fonts-noto-cjk]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/plume/copyright }
      - { src: README.md, dst: /usr/share/doc/plume/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/plume/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/plume/docs, type: tree }
      - { src: configs/*.*, dst: /usr/share/doc/plume/configs/ }
      - { src: completions/plume.bash, dst: /usr/share/bash-completion/completions/plume }
      - { src: completions/plume.zsh, dst: /usr/share/zsh/vendor-completions/_plume }
      - { src: completions/plume.fish, dst: /usr/share/fish/vendor_completions.d/plume.fish }

checksum:
  name_template: checksums.txt
  extra_files: &wheels
    - glob: dist/wheels/*.whl

release:
  github: { owner: plume-forecast, name: plume }
  extra_files: *wheels
