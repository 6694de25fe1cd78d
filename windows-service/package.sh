#!/usr/bin/env bash
# Packs the Windows build as kernelfarm.msi and kernelfarm.zip.
# Usage: windows-service/package.sh [BIN-FOLDER [OUT-FOLDER [VERSION]]]
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
bin=$(realpath -m "${1:-$root/build/windows/bin}")
out=$(realpath -m "${2:-$root/build/windows/packages}")
cd "$root"
version=${3:-$(sed -n 's/^project(kernelfarm VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)}
source deploy/lib/packages.sh
source deploy/lib/windows.sh

if [ ! -f "$bin/kernelfarm.exe" ]; then
  echo "$bin has no kernelfarm.exe. Run deploy/build.sh windows first." >&2
  exit 2
fi
apt_install msitools wixl zip

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
x86_64-w64-mingw32-strip -o "$stage/kernelfarm.exe" "$bin/kernelfarm.exe"
mkdir -p "$stage/kernelfarm" "$out"
cp "$bin"/*.dll README.md LICENSE "$stage/kernelfarm"
cp -r docs deploy/powershell "$stage/kernelfarm"
copy_licences "$stage/kernelfarm/licences"

cd "$stage"
# The program is moved in after the listing, since kernelfarm.wxs declares it.
find kernelfarm -type f | sort | wixl-heat --prefix kernelfarm/ --var var.Files --win64 \
  --directory-ref INSTALLDIR --component-group Files >files.wxs
mv kernelfarm.exe kernelfarm
wixl --arch x64 -D "Version=$version" -D Files=kernelfarm -D Win64=yes -o kernelfarm.msi \
  "$root/windows-service/kernelfarm.wxs" files.wxs
# wixl drops HideTarget (8192), and cannot mark a property as secure.
secure='OLDER_FOUND;NEWER_FOUND;COORDINATOR;TOKEN;TOKEN_FILE;SERVICE_ENV_ID;WORKER_NAME;CORES'
secure+=';TLS_CA;TLS_FINGERPRINT;ALLOW_PLAIN_HTTP;ALLOW_INVOKE'
msibuild kernelfarm.msi \
  -q "UPDATE CustomAction SET Type = $((3090 + 8192)) WHERE Action = 'InstallWorker'" \
  -q "UPDATE Property SET Value = '$secure' WHERE Property = 'SecureCustomProperties'"
zip -qr kernelfarm.zip kernelfarm
mv kernelfarm.msi kernelfarm.zip "$out"
printf '%s\n' "$out"/kernelfarm.{msi,zip}
