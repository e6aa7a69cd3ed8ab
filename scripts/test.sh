#!/bin/bash
# Usage: test.sh BUILD [CTEST OPTION...]
set -uo pipefail

build=$1
shift
ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
status=$?
# CTest hides the output of a program that passes, and with it why a test was skipped.
grep -h -B1 '^skipped: ' "$build/Testing/Temporary/LastTest.log"
exit $status
