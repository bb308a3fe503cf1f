"""Loaded into every Python process of a suite. When that process runs unittest's runner, as Django does, pawl gets a report."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


class UnittestWatcher:
    """An import hook, so that a process which runs no test doesn't pay for loading unittest."""

    def find_spec(self, name, path=None, target=None):
        if name != "unittest.runner":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_watch(module):
            load(module)
            import pawl_unittest

            pawl_unittest.watch(module.TextTestRunner)

        spec.loader.exec_module = load_and_watch
        return spec


if os.environ.get("PAWL_PYTHON_REPORTS"):
    sys.meta_path.insert(0, UnittestWatcher())
if os.environ.get("PAWL_COVERAGE"):
    import pawl_probe

    pawl_probe.watch_lines(os.environ["PAWL_COVERAGE"])

# This module stands in the place of any that the system or the project has.
hidden = PathFinder.find_spec("sitecustomize", [path for path in sys.path if not os.path.exists(os.path.join(path, "pawl_probe.py"))])
if hidden:
    sys.modules["sitecustomize"] = module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules["sitecustomize"])
