# shellcheck shell=bash
# Installs what a script needs. Sourced, never run.

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
  [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | head -n 1)" = installed ]
}

# Refreshes apt's lists, once in each script.
apt_update() {
  [ -z "${apt_updated:-}" ] || return 0
  as_root apt-get update -qq >&2
  apt_updated=yes
}

# apt_install PACKAGE…: installs those that are missing. A|B takes the first that apt offers, for
# names that differ between releases.
apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt, so install the like of these yourself: $*" >&2
    return 0
  fi
  local wanted name names missing=()
  for wanted in "$@"; do
    IFS='|' read -ra names <<<"$wanted"
    for name in "${names[@]}"; do
      if is_installed "$name"; then continue 2; fi
    done
    apt_update
    for name in "${names[@]}"; do
      if [ "${#names[@]}" -eq 1 ] || apt-cache show "$name" 2>/dev/null | grep '^Package:' >/dev/null; then break; fi
    done
    missing+=("$name")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# apt_install_stopped PACKAGE…: as apt_install, for servers that only tests start. Debian would
# start each package's service, now and at every boot.
apt_install_stopped() (
  local name policy=/usr/sbin/policy-rc.d missing=()
  for name in "$@"; do is_installed "$name" || missing+=("$name"); done
  [ "${#missing[@]}" -gt 0 ] || return 0
  if [ ! -e "$policy" ] && command -v apt-get >/dev/null; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
  fi
  apt_install "${missing[@]}"
  for name in "${missing[@]}"; do as_root systemctl disable "$name" 2>/dev/null || true; done
)

# conda_install NAME SPEC…: prints a prefix that holds conda-forge's SPECs, made on first use.
# Fails where micromamba is missing.
conda_install() {
  local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/kernelfarm/tools/$1"
  shift
  if [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ]; then
    command -v micromamba >/dev/null || return 1
    echo "Installing $* from conda-forge" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2 || return 1
    echo "$*" >"$prefix/.specs"
  fi
  echo "$prefix"
}

# lacking TOOL WHAT: says that WHAT is skipped for lack of TOOL, which under CI is a failure.
lacking() {
  echo "Skipping $2: $1 is not available." >&2
  [ "${CI:-}" != true ]
}
