version: "2"
run:
  build-tags: [live]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
