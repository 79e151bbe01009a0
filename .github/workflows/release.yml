# A version tag builds the binary and the extension for each platform, and drafts a release that holds them.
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
      fail-fast: false
      matrix:
        include:
          # Linked statically, since VS Code also runs where glibc is much older than the runner's.
          - { platform: linux-x64, runner: ubuntu-24.04, flags: -Ctarget-feature=+crt-static }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, flags: -Ctarget-feature=+crt-static }
          - { platform: darwin-x64, runner: macos-26-intel }
          - { platform: darwin-arm64, runner: macos-26 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: tfshape${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build
        run: |
          rustup update stable
          cargo +stable rustc --release --locked --bin tfshape -- ${{ matrix.flags }}

      - name: Check that it needs no library
        if: runner.os == 'Linux'
        run: test "$(readelf --dynamic target/release/tfshape | grep -c NEEDED)" = 0

      - name: Check the versions, and try the binary
        run: |
          test "$("target/release/$BINARY" --version)" = "tfshape ${GITHUB_REF_NAME#v}"
          test "$(node -p 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"
          "target/release/$BINARY" fix --diff examples | grep 'external_policies {'

      - name: Pack
        run: |
          mkdir dist
          name=tfshape-$GITHUB_REF_NAME-$PLATFORM
          tar -czf "dist/$name.tar.gz" LICENSE README.md -C target/release "$BINARY"
          npm ci --prefix editors/vscode --ignore-scripts
          npm run package --prefix editors/vscode -- \
            --server "target/release/$BINARY" --target "$PLATFORM" --out "dist/$name.vsix"

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: dist/
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tfshape-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tfshape-* SHA256SUMS
