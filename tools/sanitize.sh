#!/usr/bin/env bash
# Runs the tests under a memory checker, on a temporary build. Needs Linux and GCC.
# Usage: tools/sanitize.sh [asan | valgrind | gctorture] [pattern of test files]
source "$(dirname "$0")/workspace.sh"

checker=${1:-asan}
tests=(--installed "${@:2}")

case $checker in
asan)
  sanitizers='-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'
  install_copy "CFLAGS = -g -O1 -fno-omit-frame-pointer $sanitizers" "LDFLAGS += $sanitizers"
  # R is not built with the sanitizer, so its runtime must be loaded first, and with it the C++
  # runtime whose exceptions it intercepts. R frees little at exit, so leaks are not reported.
  LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 Rscript tools/test.R "${tests[@]}"
  ;;
valgrind)
  install_copy 'CFLAGS = -g -O1'
  # Valgrind runs one thread at a time, so a thread that spins while it waits would stall the rest.
  OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 \
    R -d 'valgrind --quiet --error-exitcode=1 --suppressions=tools/valgrind.supp' \
    --no-echo -f tools/test.R --args "${tests[@]}"
  ;;
gctorture)
  cp tools/gctorture.R "$work/funkern/R/zzz.R"
  install_copy
  Rscript tools/test.R "${tests[@]}"
  ;;
*)
  echo "Unknown checker '$checker': use asan, valgrind or gctorture." >&2
  exit 2
  ;;
esac
