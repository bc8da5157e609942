"""A lit test format that runs each test that uses ROCm once on every stack."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import copy
import os
import re
from dataclasses import dataclass
from shlex import quote
from typing import Any, Iterator

import lit.formats
import lit.Test

USES_STACK = re.compile(
    r"%(link_hsa|link_hip|hsa_include|rocm_lib)\b"
    r"|\b(REQUIRES|UNSUPPORTED|XFAIL):.*\brocm\b")
USES_SIMULATOR_SETTINGS = re.compile(r"%run(_bare)?\(")
# Without the feature "long", these run on the newest installed stack alone.
SLOW = re.compile(
    r"canary/(batches|correct|faults|jobs|mixed|writes)"
    r"|command/(doctor|example|report\.|require-checks)"
    r"|hip/(stream-races|fill|example|frees|kernels|last-error|own-pools|undisturbed)"
    r"|hip/pool-pipeline"
    r"|install/(cmake-hip-package|cmake-launcher|make)"
    r"|kernel/(races|race-shadow|crashes|delivery|generated|globals|launches|link"
    r"|mixed|modules|own-memory|pointers|rare-calls|recursion|rocprim|table|unchecked|uninit|units)"
    r"|loading/python|sharing/eight-processes"
    r"|sim/(driver/hip|isa/(against_cpu|rocprim|services))|stress/(hip|threads)")
# With that feature, these also run on the simulated Radeon. The other tests of
# kernels choose their GPUs themselves.
ON_RADEON = re.compile(
    r"kernel/(access|crashes|delivery|globals|hsa|launches|modules|optimizer"
    r"|own-memory|rare-calls|recursion|rocprim|table)\.")


@dataclass
class OtherSystem:
    """A system with a C library, a compiler and a Python of its own."""

    bash: str  # Runs a script in it.
    path: str
    substitutions: list[tuple[str, str]]


@dataclass
class Stack:
    """A ROCr and a HIP. `libraries` is empty if they are not installed."""

    name: str
    libraries: str
    own_include: str = ""
    system: OtherSystem | None = None

    def substitutions(self) -> list[tuple[str, str]]:
        folder = quote(self.libraries)
        include = search = ""
        if self.own_include:
            include = f"-isystem {quote(self.own_include)}"
            search = f"-L{folder} -Wl,-rpath,{folder}"
        return [
            (r"%link_hsa\b", f"{include} {search} -lhsa-runtime64"),
            (r"%link_hip\b", f"{include} {search} -D__HIP_PLATFORM_AMD__ "
                             "-lamdhip64"),
            (r"%hsa_include\b", include),
            (r"%rocm_lib\b", folder),
        ]


class PerStackTest(lit.formats.ShTest):  # type: ignore[misc]
    """`stacks` has the oldest first."""

    def __init__(self, stacks: list[Stack]) -> None:
        super().__init__(execute_external=False)
        self.stacks = stacks

    def stacks_for(self, path: tuple[str, ...], config: Any) -> list[Stack]:
        if "long" in config.available_features or not SLOW.match("/".join(path)):
            return self.stacks
        return self.newest() or self.stacks

    def newest(self) -> list[Stack]:
        return [stack for stack in self.stacks if stack.libraries][-1:]

    def getTestsForPath(self, suite: Any, path: tuple[str, ...],
                        lit_config: Any, config: Any) -> Iterator[Any]:
        for test in super().getTestsForPath(suite, path, lit_config, config):
            with open(test.getSourcePath(), errors="replace") as source:
                text = source.read()
            if (USES_SIMULATOR_SETTINGS.search(text)
                    and "sim" not in config.available_features):
                test.config = copy.copy(config)
                test.config.unsupported = True
            if USES_STACK.search(text):
                yield from (on_stack(test, stack)
                            for stack in self.stacks_for(path, config))
                if ({"long", "sim"} <= config.available_features
                        and ON_RADEON.match("/".join(path))):
                    yield from (on_stack(test, stack, on_radeon=True)
                                for stack in self.newest())
            else:
                yield test

    def execute(self, test: Any, lit_config: Any) -> Any:
        system = getattr(test.config, "other_system", None)
        if not system:
            return super().execute(test, lit_config)
        # lit's own shell would look for the commands in this system.
        lit_config = copy.copy(lit_config)
        lit_config.bashPath = system.bash
        return lit.formats.ShTest(execute_external=True).execute(test, lit_config)


def for_radeon(substitutions: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Every build and every run is for gfx1030, which has no XNACK to set."""
    return [
        (r"%for_any_mode\b", ""),
        (r"%run(_bare)?\(xnack=[01]\)", r"%run\1"),
        (r"%run(_bare)?\((xnack=[01],)?(.*?)\)", r"%run\1(arch=gfx1030,\3)"),
        (r"%run(_bare)?\b(?!\()", r"%run\1(arch=gfx1030)"),
    ] + [(name, text.replace("gfx90a:xnack+", "gfx1030"))
         for name, text in substitutions]


def on_stack(test: Any, stack: Stack, on_radeon: bool = False) -> Any:
    """The same test, with the stack's name, features and output folder."""
    config = copy.copy(test.config)
    config.name = "radeon" if on_radeon else stack.name
    config.available_features = config.available_features | {"rocm", stack.name}
    config.substitutions = config.substitutions + stack.substitutions()
    if stack.system:
        config.other_system = stack.system
        config.environment = {**config.environment, "PATH": stack.system.path}
        # Of two substitutions with one name, the first applies.
        config.substitutions = stack.system.substitutions + config.substitutions
    if on_radeon:
        config.available_features.discard("xnack")
        config.substitutions = for_radeon(config.substitutions)
    config.unsupported = config.unsupported or not stack.libraries
    suite = lit.Test.TestSuite(
        config.name, test.suite.source_root,
        os.path.join(test.suite.exec_root, config.name), config)
    result = lit.Test.Test(suite, test.path_in_suite, config)
    suite.test_times = None  # As lit does for the suites that it finds itself.
    return result
