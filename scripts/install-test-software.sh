#!/usr/bin/env bash
# Downloads the real software that the tests and benchmarks of images and environments carry, so that they need no
# network themselves. It needs micromamba and mmdebstrap. scripts/support/test-software.ts names the same paths.
set -euo pipefail
dir=${XDG_CACHE_HOME:-$HOME/.cache}/intertie-test-software
mkdir -p "$dir"

conda_environment() {
  [ -e "$dir/$1.complete" ] && return
  rm -rf "${dir:?}/$1"
  micromamba create --yes --quiet --prefix "$dir/$1" --override-channels --channel conda-forge "${@:2}"
  touch "$dir/$1.complete"
}
conda_environment numpy python=3.12 numpy pip
conda_environment apptainer apptainer
# These work only at the paths where scripts/support/private-machine.ts mounts them.
conda_environment lmod --relocate-prefix /opt/apps/lmod lmod
conda_environment miniforge --relocate-prefix /home/ada/miniforge3 conda
conda_environment analysis --relocate-prefix /home/ada/miniforge3/envs/analysis python=3.12 numpy submitit
mkdir -p "$dir/miniforge/envs/analysis"

if [ ! -e "$dir/debian.tar" ]; then
  mmdebstrap --quiet --variant=essential bookworm "$dir/partial.tar"
  mv "$dir/partial.tar" "$dir/debian.tar"
fi
