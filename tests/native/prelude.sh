# shellcheck shell=bash
# Functions for the tests' scripts. They wait for events and never for a length of time.

# An array too, since a function in the background hides its process id.
RECORD=(hotlens record -o run.hlr ${SAMPLER:+--sampler "$SAMPLER"})
record() { "${RECORD[@]}" "$@"; }

await() { until "$@"; do sleep 0.02; done; }
await_flag() { await test -s "$1.flag"; }
raise_flag() { echo raised >"$1.flag"; }
# The workload `steps` writes its process id into its flags.
pid_in() { cat "$1.flag"; }

is_gone() { ! grep -qs '^State:.[^Z]' /proc/"$1"/task/*/status; }
# The first frame is written once sampling has begun.
has_begun() { hotlens report run.hlr >/dev/null 2>&1; }
has_samples_in() { hotlens report run.hlr --format collapsed 2>/dev/null | grep -q "^$1"; }
