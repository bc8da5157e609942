# shellcheck shell=bash
# The set-up that the scripts share: packages, the second ROCm, and the build.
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

# Sets conda_rocm to the folder of conda-forge's ROCm, or to nothing.
find_conda_rocm() {
  conda_rocm=${AMDGPU_ASAN_CONDA_ROCM-}
  if [[ $conda_rocm ]]; then
    conda_rocm=$(realpath -m "$conda_rocm")
    return
  fi
  local version=6.3.3 cache=${XDG_CACHE_HOME:-${HOME:-$build}/.cache}/amdgpu-asan
  local folder=$cache/rocm-$version
  if [[ ! -e $folder/complete ]]; then
    if ! command -v micromamba >/dev/null; then
      local remedy="install micromamba, or set AMDGPU_ASAN_CONDA_ROCM to an environment that has it"
      [[ -z ${CI-} ]] || die "CI must test on ROCm $version too; $remedy"
      say "skipping the tests on ROCm $version; $remedy"
      return
    fi
    say "installing conda-forge's ROCm $version in $folder"
    mkdir -p "$cache"
    (
      flock 9 # Another checkout may be at it too.
      [[ -e $folder/complete ]] || {
        rm -rf "$folder" &&
          micromamba create -q -y -p "$folder" --override-channels -c conda-forge \
            "hip-runtime-amd=$version" "rocr-runtime=$version" rocm-device-libs=6.4.3 &&
          touch "$folder/complete"
      }
    ) 9>"$folder.lock" ||
      die "micromamba failed; try again, or set AMDGPU_ASAN_CONDA_ROCM to an environment with ROCm $version"
  fi
  conda_rocm=$folder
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

build_with_tests() {
  find_conda_rocm
  configure "$build" -DBUILD_TESTING=ON -DAMDGPU_ASAN_CONDA_ROCM="$conda_rocm"
  cmake --build "$build"
}
