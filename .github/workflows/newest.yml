# Each week, tests with the newest packages: those that `pip install` gives users, and the newest of the bounded ones.
name: Newest packages

on:
  workflow_dispatch:
  schedule:
    - cron: "41 4 * * 2"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        bounds: [within, beyond]
    defaults:
      run:
        shell: bash
    env:
      GAAI_CHROMIUM: /usr/bin/google-chrome
      GAAI_REQUIRE_BROWSER: "1"
      NO_MKDOCS_2_WARNING: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Set up, without the locks of requirements/
        run: |
          python -m venv .venv
          .venv/bin/python -m pip install --upgrade pip
          .venv/bin/python -m pip install --group dev --editable '.[embeddings,notebooks]'
          .venv/bin/python -m pip list
          npm ci --ignore-scripts
      - name: Go beyond the bounds, to learn whether they can be raised
        if: matrix.bounds == 'beyond'
        run: >-
          .venv/bin/python -m pip install --upgrade markdown 'mkdocs<2' mkdocs-macros-plugin mkdocs-material
          mkdocs-mermaid2-plugin mkdocs-static-i18n pymdown-extensions
      - run: scripts/fetch_ga.sh
      - name: Check the lessons
        id: check
        run: .venv/bin/gaai check --browser --require-citations
      - name: Test
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: .venv/bin/python -m pytest -n auto --dist loadgroup
