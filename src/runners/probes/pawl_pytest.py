"""A pytest plugin that runs the tests which pawl asks for, and leaves a result per test and the lines that ran."""

import json
import os
import sys
import threading
import time

import pytest

# Taken out of the environment, so that a pytest which the tests themselves start adds nothing to the report.
REPORTS = os.environ.pop("PAWL_PYTEST_REPORTS", None)
os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p pawl_pytest", "")

REQUEST = {}
if REPORTS:
    with open(os.path.join(REPORTS, "request.json")) as request:
        REQUEST = json.load(request)
LINES_RUN = {}


def watch_lines(paths):
    """Starts before pytest imports the project, and uses the interpreter's own means."""
    wanted = {}

    def lines_of(code):
        name = code.co_filename
        if name not in wanted:
            path = os.path.realpath(name)
            wanted[name] = LINES_RUN.setdefault(path, set()) if path in paths else None
        return wanted[name]

    def on_line(code, line):
        lines = lines_of(code)
        if lines is not None:
            lines.add(line)
        return sys.monitoring.DISABLE

    def trace(frame, event, _argument):
        lines = lines_of(frame.f_code)
        if lines is None:
            return None
        if event == "line":
            lines.add(frame.f_lineno)
        return trace

    if hasattr(sys, "monitoring"):
        tool = 4  # Python reserves 0, 1, 2 and 5.
        sys.monitoring.use_tool_id(tool, "pawl")
        sys.monitoring.register_callback(tool, sys.monitoring.events.LINE, on_line)
        sys.monitoring.set_events(tool, sys.monitoring.events.LINE)
    else:
        threading.settrace(trace)
        sys.settrace(trace)


if REQUEST.get("measured"):
    watch_lines(REQUEST["measured"])


class Selector:
    def __init__(self, files, titles):
        self.files = files
        self.titles = titles

    def pytest_ignore_collect(self, collection_path):
        if collection_path.name.startswith("test") and collection_path.is_file():
            return True if os.path.realpath(collection_path) not in self.files else None
        return None

    def pytest_collection_modifyitems(self, items):
        def chosen(item):
            is_named = not self.titles or item.name in self.titles or item.name.split("[")[0] in self.titles
            return is_named and os.path.realpath(str(item.fspath)) in self.files

        items[:] = [item for item in items if chosen(item)]

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus == 5:  # The chosen tests are another runner's.
            session.exitstatus = 0


class Recorder:
    def __init__(self, config):
        self.root = str(config.rootdir)
        self.tests = {}
        self.path = os.path.join(REPORTS, "pytest-%d.json" % time.time_ns())
        open(self.path, "w").close()

    def note(self, report, status):
        file, *titles = report.nodeid.split("[")[0].split("::")
        if titles and "[" in report.nodeid:
            titles[-1] += report.nodeid[report.nodeid.index("[") :]
        test = self.tests.setdefault(report.nodeid, {"titles": titles, "file": os.path.join(self.root, file)})
        if test.get("status") == "failed":
            return
        test["status"] = status
        if report.failed:
            test["message"] = report.longreprtext[-20000:]
        if titles and report.location[1] is not None:
            test["line"] = report.location[1] + 1

    def pytest_collectreport(self, report):
        if report.failed:
            self.note(report, "unloaded")

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.note(report, "failed")
        elif report.skipped:
            self.note(report, "skipped")
        elif report.when == "call" and report.passed:
            self.note(report, "passed")

    def pytest_sessionfinish(self, exitstatus):
        if exitstatus != 3:  # pytest's own crash
            with open(self.path, "w") as file:
                json.dump(list(self.tests.values()), file)
        with open(os.path.join(os.path.dirname(self.path), "lines-%d.json" % time.time_ns()), "w") as file:
            json.dump({path: sorted(lines) for path, lines in LINES_RUN.items()}, file)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    global REPORTS
    if REPORTS and not hasattr(config, "workerinput"):
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(Recorder(config))
        REPORTS = None
        if "files" in REQUEST and int(pytest.__version__.split(".")[0]) >= 7:
            config.pluginmanager.register(Selector(REQUEST["files"], REQUEST.get("titles")))
            # pytest-xdist's workers would collect everything, and a few tests need no workers.
            config.option.dist, config.option.tx = "no", []
