# The lit suite: its features and substitutions, which docs/testing.md lists.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import glob
import os
import shutil
import subprocess
import sys
import sysconfig
from shlex import quote

from lit_stacks import OtherSystem, PerStackTest, Stack

TIMEOUT_SECONDS = 120
SYSTEM_LIBRARIES = "/usr/lib/x86_64-linux-gnu"
OPEN_MPI = f"{SYSTEM_LIBRARIES}/openmpi"

if not hasattr(config, "build_dir"):
    lit_config.fatal("run the tests with build/lit or scripts/test")

on_hardware = "gpu" in lit_config.params
parts = f"{config.build_dir}/lib/amdgpu-asan"
command = quote(f"{config.build_dir}/bin/amdgpu-asan")

config.name = "amdgpu-asan"
config.suffixes = {".c", ".cpp", ".hip", ".ll", ".test"}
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
# The build has put the pass for ROCm 7's clang there.
config.environment["XDG_CACHE_HOME"] = f"{config.build_dir}/test/cache"

config.available_features.add("gpu" if on_hardware else "sim")
if os.path.exists("/dev/kfd"):
    config.available_features.add("gpu-driver")
for program in ("clang++-22", "g++-12", "gdb", "dpkg-shlibdeps", "groff", "mmdebstrap"):
    if shutil.which(program):
        config.available_features.add(program)
if shutil.which("mpirun.openmpi") and os.path.exists(f"{OPEN_MPI}/include/mpi.h"):
    config.available_features.add("openmpi")
    config.substitutions.append(
        (r"%link_mpi\b", f"-isystem {OPEN_MPI}/include -L{OPEN_MPI}/lib -lmpi"))
if os.path.exists(f"{parts}/pass/22/clang-version"):
    config.available_features.add("pass-for-clang-22")
for folder in ("clone", "released"):
    if folder in lit_config.params:
        config.available_features.add(folder)
        config.substitutions.append((rf"%{folder}\b", quote(lit_config.params[folder])))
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


common = "-g -I" + quote(f"{config.test_source_root}/Inputs")
target = "--offload-arch=" + gpu_target()
if target.endswith(":xnack+"):
    config.available_features.add("xnack")
run = f"{command} run" if on_hardware else f"{command} run --sim"


def tools_of_system(llvm_tools, python, python_include, checked_hip, plain_hip):
    """The substitutions that depend on the system that a test runs in."""
    clang = f"{quote(llvm_tools)}/clang {common}"
    clangxx = f"{quote(llvm_tools)}/clang++ {common}"
    plain_hip += " --start-no-unused-arguments -no-hip-rt --end-no-unused-arguments"
    checked_hip = f"{command} c++ {common} {checked_hip} {target}"
    return [
        (r"%hip_asan_shared\b", f"{checked_hip} -shared-libasan"),
        (r"%hip_asan\b", checked_hip),
        (r"%cxx\b", clangxx),
        (r"%cc\b", clang),
        (r"%hip_any_gpu\b", f"{clangxx} {target.split(':')[0]} {plain_hip}"),
        (r"%hip\b", f"{clangxx} {target} {plain_hip}"),
        (r"%llvm_lib\b", quote(f"{llvm_tools}/../lib")),
        (r"%python\b", quote(python)),
        (r"%python_include\b", "-isystem " + quote(python_include)),
    ]


# Debian 12's headers serve for ROCm 6.3 too, so both get code that HIP 5.2 loads.
this_system = tools_of_system(
    config.llvm_tools_dir, sys.executable, sysconfig.get_path("include"),
    checked_hip="--rocm-path=/usr",
    plain_hip="--rocm-path=/usr "
    f"--rocm-device-lib-path={SYSTEM_LIBRARIES}/amdgcn/bitcode "
    "-mcode-object-version=4 -Xclang -default-function-attr "
    "-Xclang amdgpu-no-completion-action")


def rocm_7():
    if not config.rocm_7_root:
        return Stack("rocm-7", libraries="")
    llvm_tools = "/usr/lib/rocm-llvm/bin"
    python = os.readlink(f"{config.rocm_7_root}/usr/bin/python3")
    # Debian's ROCr keeps its debug warnings, and prints this one at the end of
    # every HIP program, with or without a sanitizer.
    without_leak_warning = (r"2>&1\s*\|(?!\|)", "2>&1 | sed '/^Warning: Resource "
                            "leak detected by SharedSignalPool/d' |")
    return Stack("rocm-7", SYSTEM_LIBRARIES, system=OtherSystem(
        bash=f"{config.build_dir}/rocm-7-bash", path=f"{llvm_tools}:/usr/bin",
        substitutions=tools_of_system(
            llvm_tools, f"/usr/bin/{python}", f"/usr/include/{python}",
            checked_hip="", plain_hip="") + [without_leak_warning]))


config.substitutions += this_system + [
    (r"%cxx_asan_shared\b", f"{command} c++ {common} -shared-libasan"),
    (r"%cxx_asan\b", f"{command} c++ {common}"),
    (r"%cc_asan\b", f"{command} cc {common}"),
    (r"%run_bare\((.*?)\)", rf"{command} run --bare --sim=\1 --"),
    (r"%run_bare\b", f"{run} --bare --"),
    (r"%run\((.*?)\)", rf"{command} run --sim=\1 --"),
    (r"%run\b", f"{run} --"),
    (r"%for_radeon\b", f"--no-{target[2:]} --offload-arch=gfx1030"),
    (r"%for_any_mode\b", f"--no-{target[2:]} --offload-arch=gfx90a"),
    (r"%opt_bounds\b", f"opt -load-pass-plugin={quote(parts)}/pass/19/asan_pass.so -mcpu=gfx90a -S "
     "-passes='amdgpu-asan-bounds,function(adce),verify'"),
    (r"%env_asan_opts=", "env ASAN_OPTIONS="),
    (r"%amdgpu_asan\b", command),
    (r"%prefix\b", quote(config.build_dir)),
    (r"%libdir\b", quote(parts)),
    (r"%rocr_shim\b", quote(f"{config.build_dir}/test/librocr-shim.so")),
    (r"%once\b", quote(f"{config.test_source_root}/Inputs/once.sh")),
    (r"%compiler_rt_lib\b",
     quote(f"{config.build_dir}/compiler-rt/source/compiler-rt/lib")),
    (r"%inputs\b", quote(f"{config.test_source_root}/Inputs")),
    (r"%source_root\b", quote(os.path.dirname(config.test_source_root))),
]

has_rocm_5_2 = glob.glob(f"{SYSTEM_LIBRARIES}/libamdhip64.so.5.2.*")
config.test_format = PerStackTest([
    Stack("rocm-5.2", SYSTEM_LIBRARIES if has_rocm_5_2 else ""),
    Stack("rocm-6.3", config.conda_rocm and f"{config.conda_rocm}/lib",
          own_include=config.conda_include),
    rocm_7(),
])
