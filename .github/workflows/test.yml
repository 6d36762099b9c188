name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, scripts: .venv/bin }
          - { os: macos-latest, scripts: .venv/bin }
          - { os: windows-latest, scripts: .venv/Scripts }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m venv .venv
      - run: ${{ matrix.scripts }}/pip install -qe ".[test]"
      - run: ${{ matrix.scripts }}/pytest
