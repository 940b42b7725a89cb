#!/bin/sh
# build.sh OUTPUT builds a release for GOOS and GOARCH with CC.
set -eu
# The tags leave out all that would load a shared library, so the static program runs on any distribution.
CGO_ENABLED=1 exec go build -buildvcs=auto -trimpath -tags netgo,osusergo,sqlite_omit_load_extension \
  -ldflags '-s -w -linkmode external -extldflags -static' -o "$1" ./cmd/wisp
