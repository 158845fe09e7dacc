name: ci
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    # `tests/run --all` needs about 50 GB of disk, and root.
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates python3 bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
      - run: packaging/build
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
