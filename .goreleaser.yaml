version: 2
project_name: routerctl

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # The commit's time, not the build's, so that a release can be rebuilt bit for bit.
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w
      - -X routerctl/cmd.version={{ .Version }}
      - -X routerctl/cmd.commit={{ .FullCommit }}
      - -X routerctl/cmd.commitDate={{ .CommitDate }}

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README*, completions/*, docs, fixtures, examples, schema/*.json]

nfpms:
  - formats: [deb, rpm]
    description: Cut the model bill of an Apache Flink Agents job without hurting its answers
    maintainer: The routerctl project
    license: Apache-2.0
    suggests: [git]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/routerctl/copyright}
      - {src: completions/routerctl.bash, dst: /usr/share/bash-completion/completions/routerctl}
      - {src: completions/routerctl.fish, dst: /usr/share/fish/vendor_completions.d/routerctl.fish}
      - {src: completions/_routerctl, dst: /usr/share/zsh/vendor-completions/_routerctl, packager: deb}
      - {src: completions/_routerctl, dst: /usr/share/zsh/site-functions/_routerctl, packager: rpm}

checksum:
  name_template: checksums.txt

# The project has no public home, so a release is the files in dist/.
release:
  disable: true

changelog:
  disable: true
