import os
import shutil
import subprocess

import lit.formats

config.name = "heapwarden"
# RUN lines are Bash. lit 23 refuses this as an argument, unless it gets one that earlier ones lack.
config.test_format = lit.formats.ShTest()
config.test_format.execute_external = True
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs", "unit", "bench", "fuzz"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

tool_dirs = [os.path.join(config.build_dir, "bin"), config.llvm_tools]
config.environment["PATH"] = os.pathsep.join([*tool_dirs, config.environment["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

config.substitutions += [
    ("%build", config.build_dir),
    ("%root", os.path.dirname(config.test_source_root)),
    # `%status N CMD...` passes only if CMD ends with status N.
    ("%status", os.path.join(config.test_source_root, "Inputs", "expect-status")),
]

if shutil.which("clang++-14"):
    config.available_features.add("clang-14")

clang_version = subprocess.check_output([os.path.join(config.llvm_tools, "clang"), "-dumpversion"])
for major in range(19, int(clang_version.split(b".")[0]) + 1):
    config.available_features.add(f"clang-since-{major}")
