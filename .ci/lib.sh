# What the checks share. Source it: it moves to the top of the checkout.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export BUILDS=$PWD/build/verify
export JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Prints the script's name, result and time when it ends, and removes $scratch if it made one.
report_time() {
    scratch=
    trap 'echo "${0##*/}: $( (($?)) && echo FAILED || echo passed) in $SECONDS s"
          [[ -z $scratch ]] || rm -rf "$scratch"' EXIT
}

# usage: configure NAME MESON_OPTION...     Sets up $BUILDS/NAME, unless it has these options.
configure() {
    local dir=$BUILDS/$1 log
    shift
    [[ -f $dir/build.ninja && $(cat "$dir/options" 2>/dev/null) == "$*" ]] && return
    rm -rf "$dir"
    log=$(meson setup "$dir" "$@" 2>&1) || fail "$log"
    echo "$*" >"$dir/options"
}

# usage: build NAME [TARGET...]     Shows only warnings and errors.
build() {
    local log
    log=$(ninja -C "$BUILDS/$1" build.ninja 2>&1) || fail "$log"
    ninja -C "$BUILDS/$1" -j "$JOBS" -k 10 "${@:2}" |
        { grep -vE '^(\[[0-9]+/|ninja: (Ent|no work))' || true; }
}

# usage: run_suites NAME [MESON_TEST_OPTION...]     tests/tally.py judges the log that this leaves.
run_suites() {
    rm -f "$BUILDS/$1"/meson-logs/testlog*.json
    meson test -C "$BUILDS/$1" --no-rebuild --print-errorlogs --num-processes "$JOBS" \
        --timeout-multiplier 6 "${@:2}" | grep -vE '^(Ok|Expected|Fail|Unexpected|Skipped|Timeout|Full log|$)' || true
}

# usage: make_two_files NAME     Leaves sampler.c and sampler.h in $BUILDS/NAME.
make_two_files() {
    python3 tools/amalgamate.py --output "$BUILDS/$1"
}

# usage: project_files PATTERN...     Tracked and new files, one a line.
project_files() {
    local file
    git ls-files --cached --others --exclude-standard -- "$@" | sort -u | while read -r file; do
        [[ ! -f $file ]] || echo "$file"
    done
}

# usage: scripts_for INTERPRETER     The files whose first line names it.
scripts_for() {
    local file
    project_files . | while read -r file; do
        ! head -n 1 "$file" | grep -qaE "^#!.*$1" || echo "$file"
    done
}

# usage: python=$(python_with PACKAGE...)     A Python with .ci/requirements.txt's versions of these.
python_with() {
    local venv=$PWD/.cache/venv-$1
    .ci/need python3-venv
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv" >&2 || return
    "$venv/bin/pip" install --quiet --disable-pip-version-check -c .ci/requirements.txt "$@" >&2 || return
    echo "$venv/bin/python"
}
