# Runs what contributors run: the quick tier and the linters.
name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  quick:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git g++ make
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      # nvcc takes no host compiler newer than GCC 15, so it gets Debian's own.
      - name: Install GCC 16, CMake 4.4 and CUDA 13.0
        run: |
          micromamba create -y -p /opt/tools -c conda-forge gxx_impl_linux-64=16 cmake=4.4
          micromamba create -y -p /opt/cuda -c conda-forge cuda-nvcc-impl=13.0 cuda-nvrtc-dev=13.0 libcurand-dev cuda-version=13.0
          for name in gcc g++ cc c++; do
            printf '#!/bin/sh\nexec /opt/tools/bin/x86_64-conda-linux-gnu-%s --sysroot=/ "$@"\n' $name > /usr/local/bin/$name
            chmod +x /usr/local/bin/$name
          done
          ln -s /opt/tools/bin/cmake /usr/local/bin
          ln -s /opt/cuda/targets/x86_64-linux/include/* /opt/cuda/include/ || true
          ln -s lib /opt/cuda/lib64
          cp -P /opt/tools/lib/libstdc++.so.6* /usr/local/lib && ldconfig
          echo /opt/cuda/bin >> "$GITHUB_PATH"
          printf 'NVCC_CCBIN=/usr/bin/g++\nCUDA_HOME=/opt/cuda\nCONDA_OVERRIDE_CUDA=\n' >> "$GITHUB_ENV"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run
