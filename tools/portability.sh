#!/usr/bin/env bash
# Gets as close to other people's machines as Debian 12 on x86-64 allows. As root, it first installs
# the compilers and emulators that it needs.
#
#   tools/portability.sh [SYSTEM...]    by default, all of them
#
# clang     clang with libc++, as on a Mac, and without its transitive includes: the core's checks
# arm       the core's checks, cross-compiled for 64-bit ARM and run under qemu
# windows   the core's checks, compiled with MinGW-w64 and run under Wine
# newest    the whole test suite on conda-forge's newest R, tidymodels and ggplot2. It needs
#           micromamba.
#
# JOBS is the number of compilers at once (2), and LEVEL=-O1 compiles sooner than the default -O2.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 1

cache=${LEGIBLE_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/legible-ci}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

headers() { Rscript -e 'source("tools/support/setup.R"); use_library()' -e "cat($1)"; }

# build COMPILER [MAKE ARGUMENTS...]
build() {
  local rcpp r
  rcpp=$(headers 'system.file("include", package = "Rcpp")') && r=$(headers 'R.home("include")') &&
    CCACHE_DIR=$cache/ccache make -s -k -j"${JOBS:-2}" -f tools/portability/Makefile OUT="$out" \
      INCLUDES="-isystem $rcpp -isystem $r" CXX="ccache $1" "$out/check.exe" "${@:2}"
}

system_clang() {
  tools/support/apt-install.sh ccache clang-16 libc++-16-dev libc++abi-16-dev &&
    build clang++-16 CXXFLAGS="-stdlib=libc++ -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES" bindings &&
    "$out/check.exe"
}

system_arm() {
  tools/support/apt-install.sh ccache g++-aarch64-linux-gnu qemu-user &&
    build aarch64-linux-gnu-g++ CXXFLAGS=-Wno-psabi &&
    qemu-aarch64 -L /usr/aarch64-linux-gnu "$out/check.exe"
}

# Such a move faults only when the stack happens to be misaligned, which a run may not meet.
has_no_aligned_moves() {
  x86_64-w64-mingw32-objdump -d "$1" >"$scratch/code" && grep -q ymm "$scratch/code" &&
    ! grep -E 'vmov(ap[sd]|dqa|nt).*ymm' "$scratch/code"
}

system_windows() (
  export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
  trap 'wineserver --kill' EXIT
  tools/support/apt-install.sh ccache g++-mingw-w64-x86-64-posix wine wine64 &&
    build x86_64-w64-mingw32-g++-posix LDFLAGS=-static &&
    has_no_aligned_moves "$out/src/formula/kernels_avx2.o" &&
    wine "$out/check.exe" | tr -d '\r'
)

system_newest() {
  local prefix=$cache/conda
  local packages=(base bit64 callr car curl data.table dbplyr desolve emmeans future ggplot2 glmnet
    haven jsonlite knitr lars lmtest marginaleffects mass mlbench modelsummary nnet quantreg rcpp
    rmarkdown rsqlite sandwich survival testthat tidymodels units withr)
  [ -d "$prefix" ] ||
    micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]/#/r-}" || return
  # A shell's background job ignores Ctrl-C, and newer R leaves it so, but some tests send it.
  env --default-signal=INT -u R_LIBS LEGIBLE_LIBRARY="$cache/conda-library" \
    micromamba run -p "$prefix" Rscript tools/test.R
}

[ $# -gt 0 ] || set -- clang arm windows newest
status=0
for system in "$@"; do
  [ "$(type -t "system_$system")" = function ] || { echo "There is no system $system." >&2 && exit 2; }
  echo "---- $system"
  out=$scratch/$system
  "system_$system" || { status=1 && echo "$system FAILED"; }
done
exit $status
