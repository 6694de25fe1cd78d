# shellcheck shell=bash
# Runs Windows programs under Wine. Sourced after packages.sh, from the repository's root.

# start_wine [PREFIX]: exports the environment of a Windows 10 prefix, build/wine by default, which
# is made on first use. Its server, and so its services, run until stop_wine.
start_wine() {
  apt_install wine wine64
  export WINEPREFIX=${1:-$PWD/build/wine} WINEDEBUG=-all
  # Without these two, Wine offers to download .NET and a browser engine.
  export WINEDLLOVERRIDES='mscoree,mshtml='
  # Wine spells file names in the locale's encoding.
  export LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  # Wine's background processes keep the streams of whatever starts them, so they get none of ours.
  {
    wineserver --persistent || true
    if [ -f "$WINEPREFIX/.ready" ]; then
      wine cmd /c exit
    else
      wine wineboot --init && wine winecfg -v win10 && touch "$WINEPREFIX/.ready"
    fi
  } </dev/null >"$WINEPREFIX/start.log" 2>&1
}

# Ends every process of the prefix.
stop_wine() {
  wineserver --kill || true
  wineserver --wait
}
