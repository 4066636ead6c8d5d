# Lints, tests and checks the course on each system. Drift shows as annotations, and in the job's summary.
name: Verify

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements/*.txt
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - name: Set up
        run: |
          make setup-dev scripts
          python -c "import os; print(os.path.abspath('.venv/Scripts' if os.name == 'nt' else '.venv/bin'))" >> "$GITHUB_PATH"
      - name: Fetch GA
        run: scripts/fetch_ga.sh
      - name: Check the lessons
        id: check
        run: gaai check --require-citations
      - name: Lint
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: make lint
      - name: Test
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: make test
