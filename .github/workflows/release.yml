# A tag such as v0.1.0 makes a draft release, with an archive for each system. A person publishes it.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The older Ubuntu keeps the C library that the program needs at 2.35.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      PROGRAM: target/release/assize${{ startsWith(matrix.os, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release
      - name: Compare the tag with the version
        run: |
          version=$("$PROGRAM" --version)
          if [ "v${version##* }" != "$GITHUB_REF_NAME" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml gives $version."
            exit 1
          fi
      - run: scripts/archive.sh "$PROGRAM" dist
      - name: Name the source, by which the action knows its release
        if: matrix.os == 'ubuntu-22.04'
        run: scripts/ci-install.sh digest > dist/SOURCE
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # Only this job may write, and it runs none of the project's code.
  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum assize-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" assize-* SHA256SUMS SOURCE --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
