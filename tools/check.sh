#!/usr/bin/env bash
# Builds the tarball and runs R CMD check --as-cran on it, without the checks that need a network
# or LaTeX. Fails on an error, a warning or a note. Arguments are passed to R CMD check.
source "$(dirname "$0")/workspace.sh"

export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
export _R_CHECK_FORCE_SUGGESTS_=false
# Debugging symbols would count towards the 5 MB at which R before 4.5 gives a note.
export _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB='strip --strip-debug'

root=$PWD
cd "$work"
R CMD build "$root"
R CMD check --as-cran --no-manual "$@" funkern_*.tar.gz
grep -qx 'Status: OK' funkern.Rcheck/00check.log
