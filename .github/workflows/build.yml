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
          - { os: ubuntu-24.04, python: "3.11", lint: true }
          - { os: ubuntu-24.04, python: "3.14" }
          - { os: windows-2025, python: "3.13" }
          - { os: macos-15, python: "3.13" }
          - { os: macos-15-intel, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PYTHON: python
      # Ubuntu's chromium is a snap, and the runner's own copy has no usable sandbox.
      DSH_COMPACT_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The test of an upgrade takes the last release's bridge from the history.
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.lint
        run: ./dev lint
      - if: runner.os == 'Linux'
        run: ./dev test
      # The other folders need an X desktop, or Debian's fonts and browser.
      # Under Windows' own temporary folder, a login command would pass the Run key's 260 characters.
      - if: runner.os != 'Linux'
        run: ./dev test -n 2 --dist loadfile --basetemp "$RUNNER_TEMP/t" tests/{unit,bridge,released,dsh}

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux package needs at least the glibc that it was built with, and Debian 12's is older than a runner's.
          - { os: ubuntu-24.04, container: "python:3.13-bookworm" }
          - { os: windows-2025 }
          - { os: macos-15 }
          - { os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    env:
      PYTHON: python
      DISPOSABLE_WINDOWS: "1"
    steps:
      - uses: actions/checkout@v5
      # On Windows, older Pythons make a folder of mode 0700 with no access list.
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress --yes
      - run: ./dev test-packages --basetemp "$RUNNER_TEMP/t"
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
