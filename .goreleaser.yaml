# Run by `make dist`, which sets the variables and fills in the platforms. See docs/install.md.
version: 2
project_name: agentd

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
    - release/prepare build

builds:
  - main: ./cmd/agentd
    env: [CGO_ENABLED=0]
    targets: [PLATFORMS]
    flags: ["-buildvcs=auto", "-trimpath={{ .Env.TRIMPATH }}"]
    ldflags: [-s, -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: release/vsix {{ .Os }} {{ .Arch }} dist/agentd_{{ .Version }}_{{ .Os }}_{{ .Arch }}.vsix "{{ .Path }}" build/archive/NOTICES.txt

archives:
  - name_template: "agentd_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - README.md
      - docs
      - { src: build/archive, dst: . }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.vsix
