name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The oldest that Cargo.toml allows.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Let Chromium start its sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test.sh
      - run: scripts/lint.sh
      - run: target/debug/assize gate --all
      - run: scripts/test-install.sh

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- --deny warnings
      - run: cargo build --locked
      - name: Hold a debate and capture its report
        run: python tests/clients/installed.py target/debug/assize${{ runner.os == 'Windows' && '.exe' || '' }}
