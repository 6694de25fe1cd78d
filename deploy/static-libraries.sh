#!/usr/bin/env bash
# Provides the static libraries that the `static` preset links, and prints the prefix that holds
# those built here. Debian has no static fmt or spdlog, and its static libcurl needs Kerberos, which
# exists only as a shared library. These three are built from Debian's sources, with its patches.
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/lib/packages.sh
source deploy/sdks/sources.sh

apt_install dpkg-dev libacl1-dev libbz2-dev liblz4-dev liblzma-dev libzstd-dev nettle-dev zlib1g-dev

# A security update of any of the three, or a change to this script, gives a new prefix.
recipe=$(dpkg-query --show libcurl4-openssl-dev libfmt-dev libspdlog-dev | cat - "deploy/${0##*/}" | sha256sum)
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/kernelfarm/static/${recipe:0:12}"

# fetch_sources PACKAGE…: unpacks each into $scratch, and leaves the system's apt lists alone.
fetch_sources() {
  local state=$scratch/apt
  mkdir -p "$state"/{lists/partial,cache,no-sources}
  # shellcheck disable=SC2016 # These are apt's placeholders.
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' "Origin: Debian" "Component: main" | sort -u |
    sed 's|.*|deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & main|' >"$state/sources.list"
  [ -s "$state/sources.list" ] || die "the static build needs Debian, after an apt-get update"
  local apt=(apt-get -qq -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache"
    -o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=$state/no-sources"
    -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$scratch" && "${apt[@]}" source "$@")
}

# build_library PACKAGE CMAKE-OPTION…
build_library() {
  local sources=("$scratch/$1"-*/) build=$scratch/build/$1
  CFLAGS=${CFLAGS:--O2} CXXFLAGS=${CXXFLAGS:--O2} cmake -S "${sources[0]}" -B "$build" -G Ninja \
    -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
  cmake --build "$build" --target install
}

if [ ! -e "$prefix/.complete" ]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  {
    fetch_sources curl fmtlib spdlog
    build_library fmtlib -DFMT_DOC=OFF -DFMT_TEST=OFF
    build_library spdlog -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF -DSPDLOG_BUILD_TESTS=OFF
    # With no path of its own for certificates, libcurl follows SSL_CERT_FILE.
    build_library curl -DBUILD_CURL_EXE=OFF -DBUILD_TESTING=OFF -DCURL_USE_OPENSSL=ON \
      -DOPENSSL_USE_STATIC_LIBS=ON -DCURL_ZLIB=OFF -DCURL_USE_LIB{PSL,SSH2}=OFF -DUSE_LIBIDN2=OFF \
      -DCURL_DISABLE_{DICT,FTP,GOPHER,IMAP,LDAP,LDAPS,MQTT,POP3,RTSP,SMB,SMTP,TELNET,TFTP}=ON \
      -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none -DCURL_CA_FALLBACK=ON
  } >&2
  touch "$prefix/.complete"
fi
echo "$prefix"
