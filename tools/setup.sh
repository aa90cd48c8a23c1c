#!/usr/bin/env bash
# Installs whatever is missing of the named groups: program, tests, full, python, sycl.
set -euo pipefail
cd "$(dirname "$0")/.."

debian() {
  local missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

for group in "$@"; do
  case $group in
    program) debian g++ cmake ninja-build libhwy-dev libcli11-dev nlohmann-json3-dev ;;
    tests) debian git libgtest-dev libboost-math-dev librandom123-dev libssl-dev libopenmpi-dev openmpi-bin python3-dev python3-venv ;;
    full)
      debian clang libclang-rt-dev pkg-config qemu-user g++-aarch64-linux-gnu
      build/venv/bin/pip install --quiet --no-deps --upgrade --target build/torch torch==2.11.0  # for its Philox header
      ;;
    python)
      cmp -s tools/requirements.txt build/venv/requirements.txt && continue
      python3 -m venv build/venv
      build/venv/bin/pip install --quiet --disable-pip-version-check -r tools/requirements.txt
      cp tools/requirements.txt build/venv
      ;;
    sycl)
      if command -v icpx >/dev/null || [[ -x build/dpcpp/bin/icpx ]]; then continue; fi
      if [[ $(uname -m) != x86_64 ]] || ! command -v micromamba >/dev/null; then exit 1; fi
      echo "Installing DPC++ from conda-forge in build/dpcpp"
      micromamba create --quiet --yes --prefix "$PWD/build/dpcpp" -c conda-forge dpcpp_linux-64=2025.3.2
      ;;
    *) echo "setup.sh: no group is named $group" >&2 && exit 2 ;;
  esac
done
