# Checks every pull request, and publishes main to GitHub Pages once that check has passed.
name: Publish

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      GAAI_SOURCE: @REQUIREMENT@
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "@PYTHON@"
      - run: pip install "$GAAI_SOURCE" -r requirements.txt
      - if: hashFiles('gaai.lock') != ''
        run: gaai fetch
      - run: gaai check --require-citations
      - run: gaai build
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
