#!/usr/bin/env bash
# Builds and tests the named rows of the matrix in docs/embedding.md: ./run matrix, ./run sanitize.
# Each row's output is kept in build/ROW.log. A failed row does not stop the others.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

export LOWBIT_WARNINGS_AS_ERRORS=${LOWBIT_WARNINGS_AS_ERRORS-ON} GTEST_BRIEF=1
bytes=(conformance_tests embedding_tests)
everything=("${bytes[@]}" allocation_tests first_calls core_tests ops_tests)
emulator=()

# run_tests PRESET PROGRAM...: a process per program, since starting one under QEMU is slow.
run_tests() {
  cmake --preset "$1" --log-level=WARNING
  cmake --build --preset "$1" --target "${@:2}"
  local program
  for program in "${@:2}"; do
    "${emulator[@]}" "$(find "build/$1/tests" -type f -name "$program")"
  done
}

check_build() {
  run_tests "$@"
  ctest --test-dir "build/$1/tests/embedding" -R '^symbols$' --output-on-failure --no-tests=error
}

# require_path PRESET PATH: that it is the widest path that the tests took.
require_path() {
  "${emulator[@]}" "build/$1/tests/embedding/embedding_tests" --gtest_list_tests \
    --gtest_filter='Digest.*' | tail -n 1 | grep "/$2 "
}

# older_x86 CPU PRESET PATH
older_x86() {
  emulator=(qemu-x86_64 -cpu "$1")
  GTEST_FILTER='Vector*:Digest.*' run_tests "$2" "${bytes[@]}"
  require_path "$2" "$3"
}

fetch_conda_forge() {
  [[ -d build/conda-forge ]] ||
    micromamba create -y -p "$PWD/build/conda-forge" -c conda-forge eigen libhwy fmt
}

run_row() {
  case $1 in
    debug | clang) check_build "$1" "${bytes[@]}" ;;
    conda | clang-conda)
      fetch_conda_forge
      check_build "$1" "${bytes[@]}"
      ;;
    other-versions)
      fetch_conda_forge
      cmake --preset release --log-level=WARNING
      cmake --build --preset release --target lowbit_command
      CMAKE_PREFIX_PATH=$PWD/build/conda-forge CXX=clang++-19 \
        tests/embedding/routes.sh build/release install tarball
      ;;
    nehalem) older_x86 Nehalem release reference ;;
    nehalem-debug) older_x86 Nehalem debug reference ;;
    haswell) older_x86 Haswell release avx2 ;;
    haswell-debug) older_x86 Haswell debug avx2 ;;
    aarch64)
      emulator=(qemu-aarch64 -cpu cortex-a53)
      check_build aarch64 "${everything[@]}"
      require_path aarch64 neon
      ;;
    asan) run_tests asan "${everything[@]}" oracle_tests fuzz_tests ;;
    tsan) run_tests tsan embedding_tests first_calls core_tests ops_tests ;;
    *) echo "there is no row $1; docs/embedding.md lists them" && return 2 ;;
  esac
}

(($# > 0)) || set -- debug clang conda clang-conda other-versions {nehalem,haswell}{,-debug} aarch64
mkdir -p build
failed=0
for row in "$@"; do
  SECONDS=0
  (run_row "$row") >"build/$row.log" 2>&1 &  # `set -e` would not hold inside a condition
  if wait $!; then
    echo "$row: passed in $SECONDS s"
  else
    tail -n 30 "build/$row.log"
    echo "$row: FAILED; see build/$row.log"
    failed=1
  fi
done
exit $failed
