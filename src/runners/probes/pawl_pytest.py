"""A pytest plugin that leaves a result per test for pawl."""

import json
import os
import time

# Taken out of the environment, so that a pytest which the tests themselves start adds nothing to the report.
REPORTS = os.environ.pop("PAWL_PYTEST_REPORTS", None)
os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p pawl_pytest", "")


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


def pytest_configure(config):
    global REPORTS
    if REPORTS and not hasattr(config, "workerinput"):
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(Recorder(config))
        REPORTS = None
