#!/bin/sh
# install.sh PROGRAM PREFIX, from the top of the checkout.
set -eu
umask 022
program=$1 prefix=$2 completion=cmd/wisp/packaging/completion

# install(1) makes a new file, so a bot that runs the old one is not disturbed.
put() {
  mkdir -p "$(dirname "$prefix/$3")"
  install -m "$1" "$2" "$prefix/$3"
}

put 755 "$program" bin/wisp
put 644 $completion/bash share/bash-completion/completions/wisp
put 644 $completion/zsh "share/zsh/${ZSH_FUNCTIONS:-site-functions}/_wisp"
put 644 $completion/fish share/fish/vendor_completions.d/wisp.fish
for page in *.md docs/*.md docs/images/*; do
  put 644 "$page" "share/doc/wisp/$page"
done
