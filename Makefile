# Needs Go and, for SQLite, a C compiler.

# The linter is built by `go run`, so it stays out of go.mod.
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

.PHONY: build test lint install

build:
	go build -o wisp$(shell go env GOEXE) ./cmd/wisp

test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run ./...

# Installs into GOBIN, by default ~/go/bin.
install:
	go install ./cmd/wisp
