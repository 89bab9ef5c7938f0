version: "2"
linters:
  default: standard
  enable: [lll]
  exclusions:
    rules:
      - {linters: [lll], path: _test\.go}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
