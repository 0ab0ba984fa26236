name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      # .ci/run installs Debian's packages. The sandbox needs privileges to make namespaces, and
      # the tests that kill the arena need an init to reap its children.
      image: debian:12
      options: --privileged --init
    env:
      LANG: C.UTF-8
    steps:
      - name: Let ordinary users make the user namespaces that Ubuntu's kernel refuses them
        run: echo 0 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - name: Install Python, git and a compiler
        run: |
          apt-get update -qq
          apt-get install -y -qq build-essential ca-certificates git python3-dev python3-venv
          # The checkout belongs to the runner's user, and the container runs as root.
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/installs takes an earlier SDK from the history.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install micromamba, with which .ci/run gets grpcurl
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
