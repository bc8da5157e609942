"""Writes kernels as one HIP program."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re

PARAMETERS = "I t, I all, I bound, int zero, long jump"
ARGUMENTS = "t, all, bound, zero, jump"


def site_mark(kernel, site):
    """The comment that ends the line of an access."""
    return f"// {kernel.name} site {site}"


def indented(lines, indent="  "):
    return [indent + line for line in lines]


def offset_of(kernel):
    """Gives the part of each index that is constant, and the part that is passed as `jump`."""
    offset = kernel.shift - kernel.origin.index(kernel.count)
    if kernel.needs_flat_origin:
        return 0, offset
    return offset, kernel.storage.far_index(kernel) if kernel.jumps else 0


def loop_lines(kernel):
    offset, jump = offset_of(kernel)
    extra = (f" + {offset}L" if offset else "") + (" + jump" if jump else "")
    lines = [f"const I n = {kernel.n if kernel.knows_n else 'bound'};"]
    site = 0
    for line in kernel.loop.code.replace("FIRST", f"(p{extra})").splitlines():
        indent, is_site, index = line.partition("@")
        if is_site:
            address = index[1:] if index[0] == "*" else f"(&p[({index}){extra}])"
            code = re.sub(r"\bAT\b", address, kernel.operation.code)
            line = f"{indent}{code} {site_mark(kernel, site)}"
            site += 1
        lines.append(line)
    return lines


def place_lines(kernel, template):
    lines = []
    for line in template.splitlines():
        indent, is_body, _ = line.partition("BODY")
        lines += indented(loop_lines(kernel), indent) if is_body else [
            line.replace("NAME", f"{kernel.name}_loop").replace("PARAMETERS", PARAMETERS)
            .replace("ARGUMENTS", ARGUMENTS)]
    return lines


def digest_lines(kernel):
    """Reads the object back, which also keeps the optimizer from dropping the writes."""
    if not kernel.operation.writes or kernel.is_freed:
        return []
    return ["__syncthreads();",
            f"for (int j = 0; j < {kernel.count} + zero; ++j)",
            f"  sum += (j + 1) * valueOf({kernel.storage.variable(kernel)}[j]);"]


def device_lines(kernel):
    storage, element = kernel.storage, kernel.element.name
    variable, start = storage.variable(kernel), kernel.origin.index(kernel.count)
    return [
        f"// {kernel.summary()}",
        *storage.at_file_scope(kernel),
        *place_lines(kernel, kernel.place.at_file_scope),
        f"__global__ void {kernel.name}({element} *block, {element} *other, unsigned *sums, "
        f"{kernel.counter} bound, int zero, long jump) {{",
        *indented([
            f"using T = {element};",
            f"using I = {kernel.counter};",
            "const I t = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;",
            "unsigned sum = 0;",
            *storage.in_kernel(kernel),
            f"T *{'volatile ' if kernel.needs_flat_origin else ''}start = "
            f"const_cast<T *>({variable});",
            f"T *p = start + {start};",
            *kernel.carrier.code.splitlines(),
            *place_lines(kernel, kernel.place.in_kernel),
            *digest_lines(kernel),
            "sums[t] = sum;"]),
        "}"]


def host_lines(kernel):
    storage = kernel.storage
    return [
        f"UNOPTIMIZED void run_{kernel.name}() {{",
        *indented([
            f"using T = {kernel.element.name};",
            *storage.on_host(kernel),
            *([storage.release] if kernel.is_freed else []),
            f"{kernel.name}<<<{kernel.groups}, {kernel.group_size}, "
            f"{storage.dynamic_shared_bytes(kernel)}>>>(block, reinterpret_cast<T *>(bystander()), "
            f"sums(), {kernel.n}, 0, {offset_of(kernel)[1]});",
            f'printResult("{kernel.name}");']),
        "}"]


def program_lines(kernels):
    lines = ['#include "generated.h"']
    for kernel in kernels:
        lines += ["", *device_lines(kernel), *host_lines(kernel)]
    # Otherwise these two could be given the place of a block that was just freed.
    return lines + ["", "int main() {", "  bystander();", "  sums();",
                    *(f"  run_{kernel.name}();" for kernel in kernels), "}"]
