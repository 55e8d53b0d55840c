#!/usr/bin/env bash
# What the trials share. They source it.

# expect WHAT COMMAND... waits until the command succeeds, and ends the trial if it never does.
expect() {
  local deadline=$((SECONDS + 120))
  until "${@:2}" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "FAILED: $1" >&2
      "${@:2}" >&2 || true
      exit 1
    fi
    sleep 0.5
  done
  echo "ok: $1"
}

# prints PATTERN COMMAND... succeeds if the command does, and a line of its output matches.
prints() {
  local output
  output=$("${@:2}" 2>&1) && grep -qE -- "$1" <<<"$output" && return
  echo "$output"
  return 1
}

fails() { ! "$@"; }
