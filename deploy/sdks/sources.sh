# shellcheck shell=bash
# Downloads packages by name into the current folder, without root and without installing them.
# Both functions keep their working files in $scratch.

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# os_release KEY: one value of /etc/os-release.
os_release() {
  sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}

# The mirror from which this machine takes its own Debian release.
debian_mirror() {
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's placeholder.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(os_release VERSION_CODENAME)" "Component: main" | sed -n 1p
}

# from_apt SUITE PACKAGE…: SUITE is this system's release, or on Debian any other release.
from_apt() {
  local suite=$1 state=${scratch:?}/apt mirror
  shift
  mkdir -p "$state"/{lists/partial,cache,no-sources}
  local apt=(apt-get -qq -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache"
    -o Dir::State::status=/dev/null -o Acquire::Languages=none -o Acquire::Retries=3
    -o "APT::Sandbox::User=$(id -un)")

  if [[ $suite != "$(os_release VERSION_CODENAME)" ]]; then
    [[ $(os_release ID) == debian ]] || die "this SDK comes from Debian $suite, so it needs Debian"
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "apt's sources name no Debian mirror to take $suite from"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
      >"$state/sources.list"
    apt+=(-o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=$state/no-sources")
  fi
  "${apt[@]}" update
  "${apt[@]}" download "$@"
}

# from_conda_forge SPEC…: exactly these packages, without their dependencies.
from_conda_forge() {
  command -v micromamba >/dev/null || die "this SDK comes from conda-forge: install micromamba"
  local cache=${scratch:?}/conda
  CONDA_PKGS_DIRS=$cache/pkgs micromamba create --yes --quiet --root-prefix "$cache" \
    --prefix "$cache/unused" --override-channels --channel conda-forge --no-deps --download-only "$@"
  find "$cache/pkgs" -type f \( -name '*.conda' -o -name '*.tar.bz2' \) -exec mv -t . {} +
}
