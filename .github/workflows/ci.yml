name: CI
on:
  pull_request:
  workflow_call:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # The runner comes with conda, which fetches the control plane.
      - run: sudo env "PATH=$PATH:$CONDA/bin" bash .ci/run
