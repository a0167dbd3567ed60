name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v7
        with:
          node-version: "24"
      - run: python -m pip install --requirement requirements.txt --editable .
      - name: Install Chromium and Chinese fonts for the PDFs
        run: |
          python -m playwright install --with-deps chromium
          sudo apt-get install --yes fonts-noto-cjk
      - run: statlib build --out _build/site --pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
