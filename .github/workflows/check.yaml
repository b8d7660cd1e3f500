# R CMD check on the systems that tools/portability.sh can only imitate.
name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.os }}, R ${{ matrix.r }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, r: release }
          - { os: windows-latest, r: "4.2" }
          - { os: macos-latest, r: release }
          - { os: ubuntu-24.04-arm, r: release }
          - { os: ubuntu-latest, r: devel }
          - { os: ubuntu-latest, r: "4.1" }
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
      MAKEFLAGS: -j3
      # Some suggested packages no longer install on old versions of R. Their tests are skipped.
      _R_CHECK_FORCE_SUGGESTS_: "false"
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          dependencies: ${{ startsWith(matrix.r, '4.') && '"hard"' || '"all"' }}
          extra-packages: any::rcmdcheck, any::knitr, any::rmarkdown, any::testthat, any::withr
      - uses: r-lib/actions/check-r-package@v2
