name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The formatting and the warnings are those of this distribution's tools.
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The tests of trained models skip in these two jobs, which have no ../shared.
  msvc:
    runs-on: windows-latest
    timeout-minutes: 180
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare files of the checkout byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: vcpkg install --triplet x64-windows-static-md protobuf highway eigen3 nlohmann-json gflags glog gtest
      - run: >
          cmake -B build -DCMAKE_TOOLCHAIN_FILE="$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_TARGET_TRIPLET=x64-windows-static-md -DCMAKE_FIND_PACKAGE_PREFER_CONFIG=ON
      - run: cmake --build build --config Release --parallel --target product sdk tests
      - run: ctest --test-dir build --build-config Release --output-on-failure

  macos:
    # Older releases lack std::from_chars for floats.
    runs-on: macos-26
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: brew install ninja protobuf highway eigen@3 nlohmann-json gflags glog googletest
      - run: >
          cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$(brew --prefix eigen@3)"
          -DCMAKE_FIND_PACKAGE_PREFER_CONFIG=ON -DPADDLE_OPS_WERROR=OFF
      - run: cmake --build build --target product tests
      - run: ctest --test-dir build --output-on-failure
