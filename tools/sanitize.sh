#!/usr/bin/env bash
# Runs the tests under a sanitizer, with gcc on Linux. Any report is a failure.
#
#   tools/sanitize.sh address [FILTER]    AddressSanitizer and UBSan; all tests by default
#   tools/sanitize.sh thread [FILTER]     ThreadSanitizer; the tests that use threads by default
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
address) flags="-fsanitize=address,undefined,float-cast-overflow -D_GLIBCXX_ASSERTIONS" runtime=libasan.so filter=${2:-.} ;;
thread) flags="-fsanitize=thread" runtime=libtsan.so filter=${2:-nsgp-running|aweml-(fit|ratios|stream|tune)} ;;
*) echo "usage: $0 address|thread [FILTER]" >&2 && exit 2 ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/library" "$scratch/legible" "$scratch/reports"
cp -r DESCRIPTION NAMESPACE R inst src "$scratch/legible"
printf '%s\n' "CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer $flags" "LDFLAGS += $flags" \
  >"$scratch/Makevars"
installed=$(Rscript -e 'source("tools/support/setup.R"); cat(use_library())')
export R_LIBS=$scratch/library:$installed${R_LIBS:+:$R_LIBS} NOT_CRAN=true
export PROCESSX_NOTIFY_OLD_SIGCHLD=true
R_MAKEVARS_USER=$scratch/Makevars R CMD INSTALL --preclean --no-docs --no-test-load \
  -l "$scratch/library" "$scratch/legible" >"$scratch/install.log" 2>&1 ||
  { cat "$scratch/install.log" && exit 1; }

# R itself is not instrumented and never frees some memory, so leaks are not looked for.
log=log_path=$scratch/reports/report
export ASAN_OPTIONS=detect_leaks=0:$log UBSAN_OPTIONS=print_stacktrace=1:$log
# cli keeps a timer thread, so every fork counts as multi-threaded.
export TSAN_OPTIONS=die_after_fork=0:$log
preload="$(gcc -print-file-name=$runtime) $(gcc -print-file-name=libstdc++.so)"
status=0
FILTER=$filter setarch -R R CMD env "LD_PRELOAD=${preload/ /:}" "$(R RHOME)/bin/exec/R" \
  --no-echo --no-save <<'TESTS' || status=$?
testthat::test_dir(
  "tests/testthat",
  filter = Sys.getenv("FILTER"), reporter = "check", package = "legible", load_package = "installed"
)
TESTS
if [ -n "$(ls "$scratch/reports")" ]; then
  cat "$scratch"/reports/*
  exit 1
fi
exit $status
