# R CMD check on the systems that tools/portability.sh can only imitate, and the sanitizers.
name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
  MAKEFLAGS: -j4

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
      _R_CHECK_FORCE_SUGGESTS_: "false"
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      # Only the released R has every suggested package ready built. Elsewhere their tests are
      # skipped, and so are the slow tests, as on CRAN.
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          dependencies: ${{ matrix.r == 'release' && '"all"' || '"hard"' }}
          extra-packages: any::rcmdcheck, any::knitr, any::rmarkdown, any::testthat, any::withr
      - uses: r-lib/actions/check-r-package@v2
        env:
          NOT_CRAN: ${{ matrix.r == 'release' }}

  sanitize:
    name: AddressSanitizer and UBSan
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          dependencies: '"hard"'
          extra-packages: any::testthat, any::withr
      # The tests that spend their time in the C++ core.
      - run: tools/sanitize.sh address '^(formula-|nsgp-(search|template|groups|constraints|running)|aweml-(fit|pool|stream|stored)|rulebook-fit)'
