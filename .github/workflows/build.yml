name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, python: "3.11", check: ./dev lint && ./dev test }
          - { os: ubuntu-24.04, python: "3.13", check: ./dev test tests/unit }
          - { os: windows-2025, python: "3.11", check: ./dev test tests/unit }
          - { os: macos-15, python: "3.11", check: ./dev test tests/unit }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.check }}

  package:
    strategy:
      fail-fast: false
      matrix:
        # A Linux package needs at least the glibc that it was built with, so it is built on the oldest runner.
        os: [ubuntu-22.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHON: python
      DISPOSABLE_WINDOWS: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress --yes
      - run: ./dev test-packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag is the version
        run: |
          if ! compgen -G "dsh-compact-tray-${GITHUB_REF_NAME#v}-*" >/dev/null; then
            echo "The tag $GITHUB_REF_NAME is not __version__ in tray/__init__.py." >&2
            exit 1
          fi
      - run: sha256sum dsh-compact-tray-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dsh-compact-tray-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
