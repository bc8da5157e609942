# shellcheck shell=bash
# The versions of ROCm that the tests run on beside the system's own, and the
# build that knows of them.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# shellcheck source=scripts/setup.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/setup.sh"

cache=${XDG_CACHE_HOME:-${HOME:-$build}/.cache}/amdgpu-asan
# One line for each stack that had to be left out. scripts/test repeats them at
# its end.
skipped_stacks=()

# skip_stack NAME REASON
skip_stack() {
  skipped_stacks+=("WARNING: no test runs on ROCm $1: $2")
  say "${skipped_stacks[-1]}" >&2
}

# install_once FOLDER CONTENTS COMMAND...
# Has the command fill the folder, unless an earlier run has filled it with the
# same CONTENTS. An interrupted installation is made again.
install_once() {
  local folder=$1 contents=$2
  shift 2
  mkdir -p "$cache"
  (
    flock 9 # Another checkout may be at it too.
    [[ -e $folder/complete && $(<"$folder/complete") == "$contents" ]] ||
      { rm -rf "$folder" && "$@" && printf '%s\n' "$contents" >"$folder/complete"; }
  ) 9>"$folder.lock"
}

install_conda_rocm() {
  command -v micromamba >/dev/null || return
  say "installing conda-forge's ROCm in $1"
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"
}

# Sets conda_rocm to the folder of conda-forge's ROCm, or to nothing.
find_conda_rocm() {
  conda_rocm=${AMDGPU_ASAN_CONDA_ROCM-}
  if [[ $conda_rocm ]]; then
    conda_rocm=$(realpath -m "$conda_rocm")
    return
  fi
  local version=6.3.3
  local folder=$cache/rocm-$version remedy="set AMDGPU_ASAN_CONDA_ROCM to an environment that has ROCm $version"
  local packages=("hip-runtime-amd=$version" "rocr-runtime=$version" rocm-device-libs=6.4.3)
  if install_once "$folder" "${packages[*]}" install_conda_rocm "$folder" "${packages[@]}"; then
    conda_rocm=$folder
  elif command -v micromamba >/dev/null; then
    die "micromamba failed; try again, or $remedy"
  else
    [[ -z ${CI-} ]] || die "CI must test on ROCm $version too; install micromamba, or $remedy"
    skip_stack "$version" "install micromamba, or $remedy"
  fi
}

# The address of Debian's archive, as this machine's apt has it.
debian_mirror() {
  # shellcheck disable=SC2016 # The variable is apt's.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p | grep .
}

# unpack_debian_rocm_7 FOLDER
# Unpacks Debian unstable, with the newest ROCm 7 that it or Debian experimental
# has. This needs no root: apt works on lists of its own, with the machine's
# settings, and no package's scripts are run.
unpack_debian_rocm_7() {
  local folder=$1 work=$1/apt mirror options packages llvm
  mirror=$(debian_mirror) || { say "apt knows no mirror of Debian" >&2 && return 1; }
  say "unpacking Debian's ROCm 7 in $folder"
  mkdir -p "$work"/{lists/partial,archives/partial,empty}
  touch "$work/status"
  printf 'deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
    "$mirror" unstable "$mirror" experimental >"$work/sources.list"
  printf 'Package: src:roc*\nPin: version 7.*\nPin-Priority: 990\n' >"$work/preferences"
  options=(-qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/empty"
    -o "Dir::Etc::Preferences=$work/preferences" -o "Dir::Etc::PreferencesParts=$work/empty"
    -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work")
  timeout 600 apt-get "${options[@]}" update || return
  [[ $(apt-cache "${options[@]}" policy libamdhip64-dev) == *"Candidate: 7."* ]] ||
    { say "neither Debian unstable nor experimental has a ROCm 7" >&2 && return 1; }

  llvm=$(apt-cache "${options[@]}" depends hipcc | sed -n 's/.*Depends: clang-\([0-9]*\)$/\1/p')
  mapfile -t packages < <(packages_for rocm-7 | sed "s/LLVM/$llvm/")
  timeout 1800 apt-get "${options[@]}" install -y --download-only --no-install-recommends "${packages[@]}" || return
  find "$work/archives" -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I {} dpkg-deb --extract {} "$folder" || return
  # A name that stays when ROCm moves on to another LLVM.
  ln -s "llvm-$llvm" "$folder/usr/lib/rocm-llvm"
  rm -rf "$work"
}

# Sets rocm_7_root to the folder of a Debian system that has ROCm 7, or to nothing.
find_rocm_7_root() {
  rocm_7_root=
  local folder=$cache/debian-rocm-7
  if ! bwrap --dev-bind / / true; then
    skip_stack 7 "bwrap cannot make a mount namespace here; allow user namespaces, or run as root"
  elif install_once "$folder" "$(packages_for rocm-7)" unpack_debian_rocm_7 "$folder"; then
    rocm_7_root=$folder
  else
    skip_stack 7 "it could not be had from Debian; the cause is printed above"
  fi
}

has_rocm_5_2() { compgen -G '/usr/lib/x86_64-linux-gnu/libamdhip64.so.5.2.*' >/dev/null; }

build_with_tests() {
  conda_rocm=
  if has_rocm_5_2; then
    find_conda_rocm
  else
    [[ -z ${CI-} ]] || die "CI must test on ROCm 5.2 too; use Debian 12, without another ROCm"
    skip_stack "5.2 or 6.3" "both need Debian 12's libamdhip64-dev"
  fi
  find_rocm_7_root
  configure "$build" -DBUILD_TESTING=ON -DAMDGPU_ASAN_CONDA_ROCM="$conda_rocm" \
    -DAMDGPU_ASAN_ROCM_7_ROOT="$rocm_7_root"
  cmake --build "$build"
}
