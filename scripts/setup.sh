# shellcheck shell=bash
# The set-up that all scripts share: messages, packages and the build.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$root/build

say() { printf '%s: %s\n' "${0##*/}" "$*"; }

die() {
  say "$@" >&2
  exit 1
}

usage_error() {
  say "unknown argument '$1'; see '$0 --help'" >&2
  exit 2
}

# A script's help is the comment at its top.
print_help() { sed -n '2,/SPDX/{/SPDX/d; s/^# \?//p}' "$0"; }

# For scripts that take no arguments.
accept_only_help() {
  case ${1-} in
    '') ;;
    -h | --help) print_help && exit ;;
    *) usage_error "$1" ;;
  esac
}

packages_for() {
  local group
  for group; do
    sed -n "s/^$group //p" "$root/scripts/packages.txt"
  done
}

is_debian_12() { grep -qs '^12\.' /etc/debian_version; }

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages GROUP...
install_packages() {
  local package packages missing=() as_root=()
  mapfile -t packages < <(packages_for "$@")
  if ! is_debian_12; then
    say "this is not Debian 12, so nothing is installed for you;" \
      "you need the equivalents of: ${packages[*]}"
    return
  fi
  for package in "${packages[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if (($(id -u) != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]/%/ }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the others may be enough.
  "${apt[@]}" update || say "apt-get update failed; trying with the lists at hand"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt-get failed; mend its set-up, or install by hand: ${missing[*]}"
}

# configure FOLDER CMAKE_ARGUMENT...
configure() {
  local folder=$1 defaults=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    defaults=(-G Ninja -DCMAKE_C_COMPILER="$(command -v clang-19 || echo clang)"
      -DCMAKE_CXX_COMPILER="$(command -v clang++-19 || echo clang++)" -DBUILD_TESTING=OFF)
  fi
  if [[ ${AMDGPU_ASAN_LLVM_SOURCE-} ]]; then
    defaults+=(-DAMDGPU_ASAN_LLVM_SOURCE="$(realpath -m "$AMDGPU_ASAN_LLVM_SOURCE")")
  fi
  if [[ ${AMDGPU_ASAN_WERROR-} ]]; then
    defaults+=(-DAMDGPU_ASAN_WERROR="$AMDGPU_ASAN_WERROR")
  fi
  command -v cmake >/dev/null || die "cmake is missing; install the packages in scripts/packages.txt"
  cmake -S "$root" -B "$folder" "${defaults[@]}" "$@"
}
