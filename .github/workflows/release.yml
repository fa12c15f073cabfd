# A tag such as v0.2.0 builds and tests the packages, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    # The wheel is linked from Debian 12's static libraries.
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the actions and CPack need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates curl dpkg-dev file g++ git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          ./dev test
      - name: Require the tag to be the program's version
        run: test "$(build/tsensor --version)" = "tsensor ${GITHUB_REF_NAME#v}"
      - name: Build and try the wheel
        run: |
          ./dev wheel
          packaging/wheel/check wheel
      - name: Build the other packages
        run: |
          ./dev extension
          cpack --config build/CPackConfig.cmake
          cp build/tsensor*.deb build/tsensor*.tar.gz dist/
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag
