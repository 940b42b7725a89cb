# Needs Go and, for SQLite, a C compiler.

# The linter is built by `go run`, so it stays out of go.mod.
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

BENCH ?= .
PACKAGES ?= ./...
PREFIX ?= /usr/local
TARGETS ?= linux-amd64 linux-arm64 windows-amd64

.PHONY: build test test-cluster test-outside-nats bench lint install dist

build:
	go build -buildvcs=auto -o wisp$(shell go env GOEXE) ./cmd/wisp

test:
	go test ./...

# Real processes on loopback.
test-cluster:
	WISP_TEST_CLUSTER=1 go test -count=1 -v -parallel 4 -run '^TestCluster' ./cmd/wisp

# The same against three outside NATS nodes, built from the module that wisp embeds.
test-outside-nats:
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	go build -o "$$dir/nats-server" github.com/nats-io/nats-server/v2 && \
	WISP_NATS_SERVER="$$dir/nats-server" go test -count=1 -v -run '^TestClusterOnThreeOutsideNodes$$' ./cmd/wisp

# Linux only. Takes the variables of docs/performance.md, and skips what lacks its material.
bench:
	go mod download
	unshare -rn sh -c 'PATH=$$PATH:/usr/sbin; ip link set lo up && exec "$$@"' sh \
		go test -p 1 -run '^$$' -bench '$(BENCH)' -timeout 3h $(PACKAGES) $(FLAGS)

lint:
	$(GOLANGCI_LINT) run ./...

# sudo often has no Go on its PATH; what `make build` left is then installed as it is.
install: $(if $(shell command -v go),build)
	sh cmd/wisp/packaging/install.sh wisp "$(DESTDIR)$(PREFIX)"

# Archives, Debian packages and checksums, in dist/. See docs/install.md for the compilers.
dist:
	bash cmd/wisp/packaging/dist.sh $(TARGETS)
