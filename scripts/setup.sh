# shellcheck shell=bash
# The set-up that all scripts share: messages, packages and the build.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck disable=SC2034 # The scripts that source this one use it.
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

# Prints the folder of a ROCm that did not come from the distribution's packages.
# The command looks in the same places.
own_rocm() {
  local folder
  for folder in "${HIP_PATH-}" "${ROCM_PATH-}" /opt/rocm /usr/local "${CONDA_PREFIX-}" /opt/rocm-* \
    {"${VIRTUAL_ENV-}","${CONDA_PREFIX-}"}/lib/python*/site-packages/_rocm_sdk_{devel,core}; do
    if [[ -e $folder/include/hip/hip_version.h && ! $folder -ef /usr ]]; then
      echo "$folder"
      return
    fi
  done
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Prints the package that apt would install for the name, if it has one.
offered_as() {
  local package
  if [[ $1 == *'*' ]]; then
    apt-cache pkgnames "${1%'*'}" | sort -Vr
  else
    echo "$1"
  fi | while read -r package; do
    if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
      echo "$package"
      break
    fi
  done
}

# install_packages GROUP...
install_packages() {
  local group package name rocm packages=() missing=() offered=() lacking=() as_root=()
  rocm=$(own_rocm)
  [[ -z $rocm ]] || say "using the ROCm in $rocm"
  for group; do
    [[ $rocm && $group == rocm* ]] || mapfile -t -O "${#packages[@]}" packages < <(packages_for "$group")
  done
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt, so nothing is installed for you;" \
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
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the others may be enough.
  "${apt[@]}" update || say "apt-get update failed; trying with the lists at hand"
  for package in "${missing[@]}"; do
    name=$(offered_as "$package" || true)
    if [[ $name ]]; then
      offered+=("$name")
    else
      lacking+=("$package")
    fi
  done
  ((${#lacking[@]} == 0)) || say "apt does not offer these; install their equivalents by hand: ${lacking[*]}"
  ((${#offered[@]})) || return 0
  say "installing with ${as_root[*]/%/ }apt-get: ${offered[*]}"
  "${apt[@]}" install -y --no-install-recommends "${offered[@]}" >/dev/null ||
    die "apt-get failed; mend its set-up, or install by hand: ${offered[*]}"
}

# configure FOLDER CMAKE_ARGUMENT...
configure() {
  local folder=$1 defaults=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    defaults=(-G Ninja -DCMAKE_C_COMPILER="$(command -v clang-19 || echo clang)"
      -DCMAKE_CXX_COMPILER="$(command -v clang++-19 || echo clang++)" -DBUILD_TESTING=OFF
      -DAMDGPU_ASAN_ROCM="$(own_rocm)")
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
