# Needs Go and, for SQLite, a C compiler.

# The linter is built by `go run`, so it stays out of go.mod.
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

PREFIX ?= /usr/local
TARGETS ?= linux-amd64 linux-arm64 windows-amd64

.PHONY: build test lint install dist

build:
	go build -buildvcs=auto -o wisp$(shell go env GOEXE) ./cmd/wisp

test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run ./...

# sudo often has no Go on its PATH; what `make build` left is then installed as it is.
install: $(if $(shell command -v go),build)
	sh cmd/wisp/packaging/install.sh wisp "$(DESTDIR)$(PREFIX)"

# Archives, Debian packages and checksums, in dist/. See docs/install.md for the compilers.
dist:
	bash cmd/wisp/packaging/dist.sh $(TARGETS)
