#!/bin/sh
# Prints the line coverage of each C source file, in ascending order, and the total.
# usage: coverage.sh BUILD
set -eu

find "$1/csrc" -name '*.gcno' -exec gcov --no-output {} + | awk -F "[':% ]" '
  /^File/ { file = $3 }
  /^Lines/ && file ~ /^csrc.*\.c$/ {
    printf "%6.1f%% of %5d  %s\n", $3, $NF, file | "sort -n"
    covered += $3 * $NF
    lines += $NF
    file = ""
  }
  END {
    close("sort -n")
    printf "%6.1f%% of %5d  lines in total\n", covered / lines, lines
  }'
