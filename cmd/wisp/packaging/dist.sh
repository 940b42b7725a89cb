#!/usr/bin/env bash
# dist.sh OS-ARCH... fills dist/, from the top of the checkout. The same commit and compilers give the same bytes.
set -euo pipefail
umask 022
export LC_ALL=C TZ=UTC SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}

packaging=cmd/wisp/packaging
declare -A compilers=(
  [linux-amd64]=x86_64-linux-gnu-gcc
  [linux-arm64]=aarch64-linux-gnu-gcc
  [windows-amd64]=x86_64-w64-mingw32-gcc
)

fail() {
  echo "dist: $*" >&2
  exit 1
}

# Prints wisp's licence, and that of every module inside the program.
licences() {
  cat LICENSE
  go version -m "$1" | awk '$1 == "dep" { print $2 }' | xargs go list -m -f '{{.Path}} {{.Dir}}' |
    while read -r module dir; do
      printf '\n\n==== %s ====\n\n' "$module"
      find "$dir" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' | sort | xargs -r -d '\n' cat
    done
}

fix_times() { find "$1" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +; }

archive() {
  local program=$1 name=wisp-$version-$target
  local tree=$scratch/$name
  mkdir "$tree"
  install -m 755 "$program" "$tree"
  install -m 644 ./*.md "$tree"
  install -m 644 -D -t "$tree/docs" docs/*.md
  install -m 644 -D -t "$tree/docs/images" docs/images/*
  licences "$program" >"$tree/LICENSE"
  fix_times "$tree"
  if [[ $GOOS == windows ]]; then
    (cd "$scratch" && find "$name" | sort | zip -qX "out/$name.zip" -@)
  else
    tar -C "$scratch" --sort=name --owner=0 --group=0 --numeric-owner -c "$name" | gzip -9n >"$scratch/out/$name.tar.gz"
  fi
}

deb() {
  # A tilde sorts a pre-release before its release.
  local program=$1 root=$scratch/deb-$GOARCH version=${version//-/\~}
  local doc=$root/usr/share/doc/wisp maintainer
  maintainer=$(sed -n 's/^Maintainer: //p' $packaging/debian/control)
  ZSH_FUNCTIONS=vendor-completions sh $packaging/install.sh "$program" "$root/usr"
  install -m 644 -D -t "$root/lib/systemd/system" $packaging/wisp.service
  install -m 644 -D $packaging/debian/lintian-overrides "$root/usr/share/lintian/overrides/wisp"
  install -m 755 -D -t "$root/DEBIAN" $packaging/debian/{postinst,prerm,postrm}
  licences "$program" >"$doc/copyright"
  printf 'wisp (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date -R -d "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$doc/changelog.gz"
  sed "s/@VERSION@/$version/; s/@ARCH@/$GOARCH/; s/@SIZE@/$(($(find "$root" -type f -exec cat {} + | wc -c) / 1024))/" \
    $packaging/debian/control >"$root/DEBIAN/control"
  (cd "$root" && find lib usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
  fix_times "$root"
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$scratch/out/wisp_${version}_$GOARCH.deb" >/dev/null
}

for target; do
  [[ -v compilers[$target] ]] || fail "unknown target $target; choose among ${!compilers[*]}"
  tools=("${compilers[$target]}" dpkg-deb)
  [[ $target == windows-* ]] && tools[1]=zip
  hash "${tools[@]}" || fail "a tool for $target is missing; install the packages named in docs/install.md, or set TARGETS"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/out"
for target; do
  echo "building $target"
  export GOOS=${target%-*} GOARCH=${target#*-} CC=${compilers[$target]}
  program=$scratch/$target/wisp$(go env GOEXE)
  sh $packaging/build.sh "$program"
  # Go stamps the program with the tag, or else with the commit and its time.
  version=$(go version -m "$program" | awk '$1 == "mod" { print substr($3, 2) }')
  [[ $version == [0-9]* ]] || fail "the program has no version; build in a git clone"
  archive "$program"
  if [[ $GOOS == linux ]]; then deb "$program"; fi
done
(cd "$scratch/out" && sha256sum wisp* >SHA256SUMS)
rm -rf dist
mv "$scratch/out" dist
cat dist/SHA256SUMS
