# Tests and packages Wicket on Linux, macOS and Windows.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # Windows has no assembler for the TLS library.
  AWS_LC_SYS_PREBUILT_NASM: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, stages: "" }
          # The window tests need Linux's desktop, Wine stands in for Windows there, and the other stages are the same
          # everywhere.
          - { system: macos-15, stages: clippy rust }
          - { system: windows-2025, stages: clippy rust }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: taiki-e/install-action@v2
        with: { tool: cargo-nextest }
      - name: Install micromamba, which gets actionlint and Node for Windows
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run ${{ matrix.stages }}
      - if: failure() && runner.os == 'Linux'
        uses: actions/upload-artifact@v4
        with: { name: screenshots, path: target/screenshots }

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A .deb needs the C library that it was built with, or a later one.
          - { system: ubuntu-22.04, name: linux, flags: "" }
          - { system: ubuntu-24.04, name: windows-from-linux, flags: --windows }
          - { system: macos-15, name: macos, flags: "" }
          - { system: windows-2025, name: windows, flags: "" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package ${{ matrix.flags }}
      - if: runner.os == 'Linux'
        run: scripts/check-package target/package/*
      - uses: actions/upload-artifact@v4
        with:
          name: wicket-${{ matrix.name }}-${{ runner.arch }}
          path: target/package
          if-no-files-found: error
