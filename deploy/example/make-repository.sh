#!/usr/bin/env bash
# Makes a git repository of the example project, with three pull requests beside `main`:
#   refs/pull/1/head  adds shadows
#   refs/pull/2/head  does not compile
#   refs/pull/3/head  only asks for HIP 5.7
# The same arguments always give the same commits.
set -euo pipefail

if (($# < 1 || $# > 3)) || [[ $1 == -* ]]; then
  echo "Usage: deploy/example/make-repository.sh NEW-FOLDER [HIP-VERSION [CUDA12-VERSION]]" >&2
  exit 2
fi
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
folder=$1 hip_version=${2-} cuda_version=${3-}

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME="kernelfarm example"
export GIT_{AUTHOR,COMMITTER}_EMAIL=example@kernelfarm.invalid
export GIT_{AUTHOR,COMMITTER}_DATE=2025-01-01T00:00:00Z

# ask_for SDK VERSION
ask_for() {
  sed -i "/^  $1:/{n;s/'.*'/'$2'/}" build_files/config/pipeline_config.yaml
}

# pull_request NUMBER SUBJECT COMMAND…: COMMAND makes the change.
pull_request() {
  git switch --quiet --detach main
  "${@:3}"
  git commit --quiet --all --allow-empty --message "$2"
  git update-ref "refs/pull/$1/head" HEAD
  git switch --quiet main
}

mkdir -- "$folder"
cp -R "$here/project/." "$folder"
cd -- "$folder"
[[ -z $hip_version ]] || ask_for hip "$hip_version"
[[ -z $cuda_version ]] || ask_for cuda12 "$cuda_version"
git init --quiet --initial-branch main
git add --all
git commit --quiet --message "Render spheres in sunlight"

pull_request 1 "Cast shadows" git apply "$here/patches/shadows.patch"
pull_request 2 "Add a highlight" git apply "$here/patches/broken-highlight.patch"
pull_request 3 "Upgrade to HIP 5.7" ask_for hip 5.7.31921
