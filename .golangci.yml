version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - funlen
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - godox
    - intrange
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    funlen:
      lines: 80
      statements: -1
    gocritic:
      disabled-checks: [exitAfterDefer, ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-return
        - name: file-length-limit
          arguments: [{ max: 600 }]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
    staticcheck:
      # ST1005 would forbid errors that begin with a name; ST1012 would rename every chat text that is an error.
      checks: [all, -ST1000, -ST1005, -ST1012, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go # tables and scenarios read best in one piece
        linters: [funlen, bodyclose]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
