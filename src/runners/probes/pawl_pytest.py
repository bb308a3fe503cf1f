"""A pytest plugin that runs the tests which pawl asks for, and leaves a result per test."""

import os

import pawl_probe
import pytest

# Taken out of the environment, so that a runner which the tests themselves start adds nothing to the report.
REPORTS = os.environ.pop("PAWL_PYTHON_REPORTS", None)
os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p pawl_pytest", "")

REQUEST = pawl_probe.request_in(REPORTS) if REPORTS else {}


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    """pytest-cov's threshold would fail a run of a few tests, and its tracer would take the place of pawl's."""
    if "files" in REQUEST:
        early_config.known_args_namespace.cov_source = []
    pawl_probe.keep_watching()
    yield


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
        self.fill = pawl_probe.begin(REPORTS, "pytest")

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
            self.fill(list(self.tests.values()))
            pawl_probe.end_soon_if_failed(self.tests.values())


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
