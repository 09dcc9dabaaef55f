#!/bin/sh
# Installs what tools/packages.txt lists for each Makefile GOAL. usage: setup.sh GOAL...
set -eu
cd "$(dirname "$0")/.."

LUA_PACKAGE=${LUA_PACKAGE:-lua5.4}
MIN_CJSON=1.7.13
MIN_GCC=16
MIN_CLANG=22
MIN_NODE=26
MIN_CMAKE=4.4

exit_with_error() {
  printf 'setup: %s\n' "$@" >&2
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

goals=all
for goal in "$@"; do
  case $goal in
  sanitize | coverage) goals="$goals|$goal|test" ;;
  conformance) goals="$goals|$goal|test|dist" ;;
  format | lint-*) goals="$goals|lint" ;;
  *) goals="$goals|$goal" ;;
  esac
done

# Prints "NAME PACKAGE..." for each row whose installer is $1 and whose goals match $goals.
list_rows() {
  awk -v goals="(^|,)($goals)(,|\$)" -v installer="$1" \
    '$1 ~ goals && $2 == installer { $1 = $2 = ""; print }' tools/packages.txt
}

apt_get() {
  sudo=
  if [ "$(id -u)" != 0 ]; then
    has_command sudo || exit_with_error "run this as root: apt-get install$missing"
    sudo=sudo
  fi
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@"
}

install_system_packages() {
  missing=
  for package in $(list_rows apt | awk '{ for (i = 2; i <= NF; i++) print $i }' | sort -u); do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "setup: installing$missing"
  apt_get update || echo "setup: apt-get update failed; using the existing package lists" >&2
  apt-cache show liblua5.4-dev >/dev/null 2>&1 ||
    exit_with_error "this system has no Lua 5.4 package" \
      "Debian 11 and Ubuntu 22.04 are the first releases that have one" \
      "to build on an older one, see \"Other systems\" in docs/install.md"
  # shellcheck disable=SC2086
  apt_get install --no-install-recommends $missing
}

require_compiler() {
  printf '#if __GNUC__ < %d && __clang_major__ < %d\n#error\n#endif\n' $MIN_GCC $MIN_CLANG |
    ${CC:-cc} -E - >/dev/null 2>&1 ||
    exit_with_error "${CC:-cc} is not GCC $MIN_GCC or later, nor Clang $MIN_CLANG or later" \
      "install one, and name it, as in \`make CC=gcc-$MIN_GCC\`"
}

require_libraries() {
  hint="see \"Other systems\" in docs/install.md"
  has_command pkg-config || exit_with_error "pkg-config is missing; $hint"
  pkg-config --exists "$LUA_PACKAGE >= 5.4" "$LUA_PACKAGE < 5.5" ||
    exit_with_error "pkg-config finds no Lua 5.4 named $LUA_PACKAGE" \
      "install its headers, or give its name, as in \`make LUA_PACKAGE=lua\`; $hint"
  pkg-config --exists "libcjson >= $MIN_CJSON" ||
    exit_with_error "install cJSON $MIN_CJSON or later, with its headers; $hint"
  pkg-config --exists yaml-0.1 || exit_with_error "install libyaml, with its headers; $hint"
  pkg-config --exists libpcre2-8 || exit_with_error "install PCRE2, with its headers; $hint"
}

require_cmake() {
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')
  printf '%s\n' $MIN_CMAKE "$version" | sort --check=quiet --version-sort ||
    exit_with_error "install CMake $MIN_CMAKE or later, which the tests need"
}

install_npm() {
  has_command npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge $MIN_NODE ] ||
    exit_with_error "install Node.js $MIN_NODE or later, with npm, for: $*"
  npm install --silent --ignore-scripts --prefix "$directory" "$@"
}

install_conda() {
  has_command micromamba || exit_with_error "install micromamba, which is needed for: $*"
  micromamba create --quiet --yes --prefix "$directory" --override-channels -c conda-forge "$@"
}

# Runs apt in $directory with $apt_options and separate package lists, so that the system's
# lists are not modified.
run_isolated_apt() (
  has_command apt-get || exit_with_error "build/peers/$name needs Debian or Ubuntu"
  mkdir -p "$directory/apt/partial" && cd "$directory"
  apt_options="-qq -oDir::State::Lists=$directory/apt -oDir::Cache=$directory/apt $apt_options"
  # shellcheck disable=SC2086
  apt-get $apt_options update && apt-get $apt_options "$@"
)

# Takes the newest source of this release of the system, which may be a security update.
install_source() {
  rm -rf "$directory" && mkdir -p "$directory"
  codename=$(. /etc/os-release && echo "$VERSION_CODENAME")
  for suite in "$codename" "$codename-security" "$codename-updates"; do
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
      "Identifier: Packages" "Codename: $suite"
  done | sort -u >"$directory/sources.list"
  apt_options="-oDir::Etc::SourceList=$directory/sources.list -oDir::Etc::SourceParts=-"
  run_isolated_apt source "$@"
}

install_arm64() {
  apt_options="-oAPT::Architecture=arm64 -oAPT::Architectures=arm64"
  run_isolated_apt download "$@"
  for package in "$directory"/*.deb; do dpkg -x "$package" "$directory" && rm "$package"; done
}

install_external_tools() {
  list_rows "$1" | while read -r name packages; do
    directory=$PWD/build/peers/$name
    [ "$(cat "$directory/.packages" 2>/dev/null)" != "$packages" ] || continue
    echo "setup: installing $packages in build/peers/$name"
    # shellcheck disable=SC2086
    "install_$1" $packages </dev/null
    echo "$packages" >"$directory/.packages"
  done
}

if has_command apt-get; then install_system_packages; fi
require_compiler
require_libraries
case $goals in *test*) require_cmake ;; esac
for installer in npm conda source arm64; do install_external_tools "$installer"; done
