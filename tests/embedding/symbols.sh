#!/usr/bin/env bash
# Lists what in the archive could collide with a host program, and fails if there is any.
# usage: symbols.sh NM ARCHIVE [TARGET=OBJECT:OBJECT...]...
set -euo pipefail
shopt -s inherit_errexit
nm=$1 archive=$2
shift 2

# symbols KINDS FILE...: the global symbols of these kinds, in nm's letters.
symbols() { "$nm" --demangle "${@:2}" | sed -nE "s/^[0-9a-f ]{16} [$1] //p" | sort -u; }
only() { grep -E "$1" || (($? == 1)); }
except() { grep -vE "$1" || (($? == 1)); }
call_it() { sed "s/^/$1: /"; }

findings() {
  symbols TDBR "$archive" | except lowbit | call_it "not in lowbit's namespace"
  symbols TDBRWVuU "$archive" | only '\b(Eigen|fmt|hwy)::' | except lowbit |
    call_it "a dependency's own name"
  # The linker could pick the host's copy, which may have been built with -ffast-math.
  symbols W "$archive" | only '^([a-z&]+ )*std::[a-z_]+(<[a-z ]+>)?\((float|double)' |
    call_it "arithmetic that is not inlined"

  local entry target objects
  for entry in "$@"; do
    target=${entry%%=*}
    IFS=: read -ra objects <<<"${entry#*=}"
    [[ $(symbols TW "${objects[@]}") == *"::$target::"* ]] || echo "$target: no kernel was found"
    # The linker could pick this copy for a CPU that cannot run it.
    symbols W "${objects[@]}" | except "$target::|<\(lowbit::Isa\)[0-9]>|^__clang_call_terminate" |
      call_it "$target: may be defined elsewhere too"
    # Eigen has an initializer for NEON, which every aarch64 CPU can run.
    if [[ $target != neon ]]; then
      symbols t "${objects[@]}" | only '^_GLOBAL__sub_I' | call_it "$target: runs before main"
    fi
    symbols U "${objects[@]}" | only '^(operator new|malloc$|calloc$|posix_memalign$)' |
      call_it "$target: allocates"
  done
}

found=$(findings "$@")
echo "${found:-the archive is clean}"
[[ -z $found ]]
