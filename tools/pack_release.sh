#!/bin/bash
# Packs what `make dist` has built into BUILD/dist. usage: pack_release.sh BUILD VERSION ARCHITECTURE...
# The output depends only on the files' contents and on SOURCE_DATE_EPOCH, by default the commit time.
set -euo pipefail
cd "$(dirname "$0")/.."

build_directory=$(realpath "$1") version=$2
shift 2
output_directory=$build_directory/dist
staging_directory=$(mktemp -d)
trap 'rm -rf "$staging_directory"' EXIT

export LC_ALL=C TZ=UTC
umask 022
if [ ! -e .git ]; then
  echo "pack_release.sh: $PWD is not a git checkout, so its source files cannot be listed" >&2
  exit 1
fi
timestamp=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}

# Writes $1.tar.gz from the NUL-terminated paths on standard input, under a top directory $1. It has
# no directory entries, so extracting it into a prefix keeps the modes of the directories there.
write_archive() {
  sort -z | tar --create --format=gnu --null --no-recursion --files-from=- --transform="s|^|$1/|S" \
    --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX --mtime="@$timestamp" |
    gzip -9 --no-name >"$output_directory/$1.tar.gz"
}

write_binary_archive() {
  local bundled=$build_directory/prebuilt/$1/bundled prefix=$staging_directory/$1
  install -D -m 755 "$bundled/accel" "$prefix/bin/accel"
  install -D -m 644 "$build_directory/accel.1" "$prefix/share/man/man1/accel.1"
  install -D -m 644 -t "$prefix/share/doc/accel" LICENSE docs/NOTICE "$bundled/BUNDLED-LICENSES"
  cp "$prefix"/share/doc/accel/* "$output_directory"
  (cd "$prefix" && find . -type f -printf '%P\0' | write_archive "accel-$version-linux-$1")
}

# A source rock is a zip file of a rockspec and the archive that its source.url names.
write_source_rock() {
  local name=accel-$version
  git ls-files -z | write_archive "$name"
  sed -e '/^--/d' -e "s/^version = .*/version = \"$version-1\"/" \
    -e "/^source = {/,/^}/c source = { url = \"$name.tar.gz\", dir = \"$name\" }" \
    accel-dev-1.rockspec >"$output_directory/$name-1.rockspec"
  cd "$output_directory"
  touch --date="@$timestamp" "$name-1.rockspec" "$name.tar.gz"
  zip -q -X "$name-1.src.rock" "$name-1.rockspec" "$name.tar.gz"
}

rm -rf "$output_directory"
mkdir -p "$output_directory"
for architecture in "$@"; do write_binary_archive "$architecture"; done
(write_source_rock)
cd "$output_directory"
sha256sum -- * >"$staging_directory/SHA256SUMS"
mv "$staging_directory/SHA256SUMS" .
