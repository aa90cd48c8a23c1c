#!/usr/bin/env bash
# Installs whatever is missing of the named groups: program, tests, full, python, sycl, gcc13.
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

# Makes the environment build/$1 from conda-forge's packages. It fails where there is no micromamba.
conda_forge() {
  local prefix=$PWD/build/$1
  shift
  [[ ! -d $prefix/conda-meta ]] || return 0
  [[ $(uname -m) == x86_64 ]] && command -v micromamba >/dev/null || return 1
  echo "Installing $* from conda-forge"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" -c conda-forge "$@"
}

for group in "$@"; do
  case $group in
    program) debian ninja-build libhwy-dev libcli11-dev nlohmann-json3-dev ;;
    tests)
      debian git gfortran pkg-config libgtest-dev libboost-math-dev librandom123-dev libssl-dev libxxhash0 libopenmpi-dev openmpi-bin \
        clang-22 hipcc libamdhip64-dev python3-dev python3-venv
      ;;
    full)
      debian libclang-rt-22-dev qemu-user
      conda_forge aarch64 gxx_impl_linux-aarch64=16 || echo "SKIPPED: AArch64, since micromamba is not installed"
      ;;
    python)
      cmp -s tools/requirements.txt build/venv/requirements.txt && continue
      # PyPI's PyTorch would bring 6 GB of CUDA libraries. Without it, the tests that need it are skipped by name.
      conda_forge venv python=3.13 pip pytorch-cpu=2.14.1 || python3 -m venv build/venv
      build/venv/bin/python -m pip install --quiet --disable-pip-version-check --root-user-action=ignore -r tools/requirements.txt
      cp tools/requirements.txt build/venv
      ;;
    sycl) command -v icpx >/dev/null || conda_forge dpcpp dpcpp_linux-64=2025.3.2 ;;
    gcc13) conda_forge gcc13 gxx_impl_linux-64=13 ;;
    *) echo "setup.sh: no group is named $group" >&2 && exit 2 ;;
  esac
done
