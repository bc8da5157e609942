# Has lit run the GoogleTest programs, whose names end in -test.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import lit.formats

config.name = "unit"
config.excludes = {"CMakeFiles"}
config.test_source_root = config.test_exec_root
config.test_format = lit.formats.GoogleTest(".", "-test")
