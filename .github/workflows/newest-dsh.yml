name: Newest DSH

# The build tests a pinned DSH. This tells within a week when a newly published one breaks a part of the bridge.
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      PYTHON: python
      DSH_COMPACT_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The test of an upgrade takes the last release's bridge from the history.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: ./dev test-newest
