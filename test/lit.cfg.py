# The lit suite: its features and substitutions, which docs/testing.md lists.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import os
import shutil
import subprocess
import sys
import sysconfig
from shlex import quote

from lit_stacks import PerStackTest, Stack

TIMEOUT_SECONDS = 120
SYSTEM_LIBRARIES = "/usr/lib/x86_64-linux-gnu"

if not hasattr(config, "build_dir"):
    lit_config.fatal("run the tests with build/lit or scripts/test")

on_hardware = "gpu" in lit_config.params
parts = f"{config.build_dir}/lib/amdgpu-asan"
command = quote(f"{config.build_dir}/bin/amdgpu-asan")
clang = quote(f"{config.llvm_tools_dir}/clang")
clangxx = quote(f"{config.llvm_tools_dir}/clang++")

config.name = "amdgpu-asan"
config.suffixes = {".c", ".cpp", ".hip", ".test"}
config.excludes = {"Inputs", "upstream"}
is_long = "AMDGPU_ASAN_LONG_TESTS" in os.environ
if is_long:
    config.available_features.add("long")
    config.environment["AMDGPU_ASAN_LONG_TESTS"] = "1"
if not lit_config.maxIndividualTestTime:
    lit_config.maxIndividualTestTime = TIMEOUT_SECONDS * (30 if is_long else 1)

config.environment["PATH"] = os.pathsep.join(
    [config.llvm_tools_dir, config.environment["PATH"]])
for name in ("ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "LD_PRELOAD",
             "LD_LIBRARY_PATH", "ASAN_SYMBOLIZER_PATH"):
    config.environment.pop(name, None)

config.available_features.add("gpu" if on_hardware else "sim")
if os.path.exists("/dev/kfd"):
    config.available_features.add("gpu-driver")
for program in ("clang++-22", "g++-12", "dpkg-shlibdeps", "groff"):
    if shutil.which(program):
        config.available_features.add(program)
if "clone" in lit_config.params:
    config.available_features.add("clone")
    config.substitutions.append(
        (r"%clone\b", quote(lit_config.params["clone"])))
if "without_backend" in lit_config.params:
    config.available_features.add("without-backend")
    config.substitutions.append((r"%without_backend\b", quote(
        lit_config.params["without_backend"] + "/lib/amdgpu-asan/clang")))


def gpu_target():
    if not on_hardware:
        return "gfx90a:xnack+"
    found = subprocess.run([f"{config.llvm_tools_dir}/amdgpu-arch"], text=True,
                           capture_output=True, timeout=TIMEOUT_SECONDS)
    if not found.stdout.split():
        lit_config.fatal("amdgpu-arch found no GPU; leave out --gpu to use the "
                         f"simulated one. {found.stderr}")
    processor = found.stdout.split()[0]
    return processor + (":xnack+" if processor.startswith("gfx9") else "")


# Debian's headers serve for both stacks, so both get code that HIP 5.2 loads.
common = "-g -I" + quote(f"{config.test_source_root}/Inputs")
target = "--offload-arch=" + gpu_target()
system_rocm = "--rocm-path=/usr"
plain_hip = (
    f"--rocm-device-lib-path={SYSTEM_LIBRARIES}/amdgcn/bitcode "
    "-mcode-object-version=4 -Xclang -default-function-attr "
    "-Xclang amdgpu-no-completion-action "
    "--start-no-unused-arguments -no-hip-rt --end-no-unused-arguments")
checked_cxx = f"{command} c++ {common}"
checked_hip = f"{checked_cxx} {system_rocm} {target}"
run = f"{command} run" if on_hardware else f"{command} run --sim"

config.substitutions += [
    (r"%cxx_asan_shared\b", f"{checked_cxx} -shared-libasan"),
    (r"%cxx_asan\b", checked_cxx),
    (r"%cc_asan\b", f"{command} cc {common}"),
    (r"%hip_asan_shared\b", f"{checked_hip} -shared-libasan"),
    (r"%hip_asan\b", checked_hip),
    (r"%cxx\b", f"{clangxx} {common}"),
    (r"%cc\b", f"{clang} {common}"),
    (r"%hip_any_gpu\b",
     f"{clangxx} {common} {system_rocm} {target.split(':')[0]} {plain_hip}"),
    (r"%hip\b", f"{clangxx} {common} {system_rocm} {target} {plain_hip}"),
    (r"%run_bare\((.*?)\)", rf"{command} run --bare --sim=\1 --"),
    (r"%run_bare\b", f"{run} --bare --"),
    (r"%run\((.*?)\)", rf"{command} run --sim=\1 --"),
    (r"%run\b", f"{run} --"),
    (r"%env_asan_opts=", "env ASAN_OPTIONS="),
    (r"%amdgpu_asan\b", command),
    (r"%prefix\b", quote(config.build_dir)),
    (r"%libdir\b", quote(parts)),
    (r"%llvm_lib\b", quote(f"{config.llvm_tools_dir}/../lib")),
    (r"%rocr_shim\b", quote(f"{config.build_dir}/test/librocr-shim.so")),
    (r"%once\b", quote(f"{config.test_source_root}/Inputs/once.sh")),
    (r"%compiler_rt_lib\b",
     quote(f"{config.build_dir}/compiler-rt/source/compiler-rt/lib")),
    (r"%inputs\b", quote(f"{config.test_source_root}/Inputs")),
    (r"%source_root\b", quote(os.path.dirname(config.test_source_root))),
    (r"%python\b", quote(sys.executable)),
    (r"%python_include\b", "-isystem " + quote(sysconfig.get_path("include"))),
]

config.test_format = PerStackTest([
    Stack("rocm-5.2", SYSTEM_LIBRARIES),
    Stack("rocm-6.3", config.conda_rocm and f"{config.conda_rocm}/lib",
          own_include=config.conda_include),
])
