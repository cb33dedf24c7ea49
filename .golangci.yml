version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Files that are written are synced and checked before this.
        - (*os.File).Close
        - (*cure/internal/journal.Journal).Close
        - (io.ReadCloser).Close
    gocognit:
      min-complexity: 40
    gocritic:
      disabled-checks:
        - dupSubExpr # fires on the code that cgo generates

formatters:
  enable:
    - gofmt
