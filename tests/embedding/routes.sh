#!/usr/bin/env bash
# Gets lowbit by each route, then builds and runs consumer/ outside the checkout: ./run embed.
# usage: routes.sh BUILD_FOLDER [ROUTE...]
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
built=$1
shift
(($# > 0)) || set -- install tarball subdirectory fetch

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/embedding/consumer" "$work"

hostile='-ffast-math -fno-exceptions -fno-rtti'
not_for_the_library=(-DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,CLI11,nlohmann_json,Python}=ON)

fail() {
  echo "embed: $*" >&2
  exit 1
}

# consume CMAKE_OPTION...
consume() {
  cmake -S "$work/consumer" -B "$work/$route" -G Ninja --log-level=NOTICE --no-warn-unused-cli \
    "${not_for_the_library[@]}" "$@"
  cmake --build "$work/$route"
  "$work/$route/consumer"
  cmake --install "$work/$route" --prefix "$work/stray"
  [[ ! -e $work/stray ]] || fail "lowbit added install rules to its parent"
}

# consume_package FOLDER CMAKE_OPTION...: from another place than the one that it was made for.
consume_package() {
  local prefix="$work/moved $route"
  mv "$1" "$prefix"
  ! grep -rF -e "$root" -e "$1" "$prefix"/lib*/cmake || fail "the package is not relocatable"
  "$prefix/bin/lowbit" --version
  consume -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
}

# With no other package, into a shared library.
route_install() {
  cmake --install "$built" --prefix "$work/installed" >/dev/null
  consume_package "$work/installed" -DCMAKE_DISABLE_FIND_PACKAGE_{Eigen3,fmt,hwy,Threads}=ON \
    -DBUILD_SHARED_LIBS=ON -DHEADERS="$(cd "$root/include/lowbit" && printf '%s;' *.h)"
}

# Unoptimized, so that the host's copies of inline functions are there for the linker to pick.
route_tarball() {
  cpack --config "$built/CPackConfig.cmake" -B "$work/packed"
  tar -xf "$work"/packed/lowbit-*.tar.gz -C "$work"
  consume_package "$work"/lowbit-*/ -DOWN_LIBRARIES=ON -DCMAKE_CXX_FLAGS="$hostile"
}

# Here the parent's settings reach the library's sources.
route_subdirectory() {
  consume -DCHECKOUT="$root" -DOWN_LIBRARIES=ON -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_FLAGS="$hostile -march=native -Werror=shadow"
}

# The last commit, for a parent that has chosen no build type.
route_fetch() {
  consume -DREPOSITORY="file://$root" -DCOMMIT="$(git -C "$root" rev-parse HEAD)" \
    -DCMAKE_CXX_FLAGS="$hostile"
}

for route in "$@"; do
  declare -F "route_$route" >/dev/null ||
    fail "there is no route $route; the routes are install, tarball, subdirectory and fetch"
  echo "embed: $route"
  "route_$route"
done
