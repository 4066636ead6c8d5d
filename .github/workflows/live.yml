# Checks the lessons against a running GA, in place of its recordings. docs/manual/probing.md lists the variables.
name: Live host

on:
  workflow_dispatch:
  schedule:
    - cron: "23 5 * * 1"

permissions:
  contents: read

concurrency:
  group: live

jobs:
  verify:
    if: vars.GA_HOST_COMMAND != ''
    runs-on: ${{ vars.GA_HOST_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 60
    env:
      GA_HOST_COMMAND: ${{ vars.GA_HOST_COMMAND }}
      VoicingSearch__OpticIndexPath: ${{ vars.GA_VOICING_INDEX }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make setup-dev # with the embedder of the routed scenarios
      - run: scripts/fetch_ga.sh
      - name: Prepare the host
        if: vars.GA_HOST_SETUP != ''
        env:
          GA_HOST_SETUP: ${{ vars.GA_HOST_SETUP }}
        run: bash -euo pipefail -c "$GA_HOST_SETUP"
      - name: Check the lessons against the host
        run: .venv/bin/gaai check --require-citations --host-command "$GA_HOST_COMMAND"
      - name: Check that recording the host changes nothing
        run: |
          .venv/bin/gaai record --host-command "$GA_HOST_COMMAND"
          git add --intent-to-add recordings
          git diff --exit-code recordings
