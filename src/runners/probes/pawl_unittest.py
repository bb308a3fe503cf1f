"""Runs the unittest cases that pawl asks for, and leaves a result per test."""

import os
import sys
import traceback

import pawl_probe


def file_of_module(name):
    loaded = getattr(sys.modules.get(name), "__file__", None)
    stems = [os.path.join(folder, *name.split(".")) for folder in sys.path]
    paths = [loaded] if loaded else [stem + end for stem in stems for end in (".py", "/__init__.py")]
    return next((os.path.realpath(path) for path in paths if os.path.exists(path)), None)


def owner_of(test):
    """The class or module whose set-up this stands for, if it is no test."""
    return type(test).__name__ == "_ErrorHolder" and test.description.partition("(")[2].rstrip(")")


def place_of(test):
    """A test's file and titles. Where unittest stands something in for a module that broke, there are no titles."""
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        return file_of_module(test._testMethodName), []
    if owner_of(test):
        return file_of_module(owner_of(test)), []
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename, [test.id()]
    return file_of_module(kind.__module__), [kind.__name__, getattr(test, "_testMethodName", str(test))]


def prune(suite, is_chosen):
    """Django's parallel suite keeps its tests in `subsuites`."""
    for inner in getattr(suite, "subsuites", []):
        prune(inner, is_chosen)
    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if prune(test, is_chosen)]
        return True
    return is_chosen(*place_of(suite))


def cases_of(suite):
    inner = [*getattr(suite, "subsuites", []), *getattr(suite, "_tests", [])]
    return [case for one in inner for case in cases_of(one)] if hasattr(suite, "_tests") else [suite]


def record(result, cases, tests):
    def note(test, status, error=None):
        # What befalls the set-up of a class or a module befalls each of its tests, as under pytest.
        owned = [case for case in cases if case.id().startswith(owner_of(test) + ".")] if owner_of(test) else []
        for case in owned or [test]:
            note_one(case, status, error)

    def note_one(test, status, error):
        file, titles = place_of(test)
        entry = tests.setdefault(test.id(), {"titles": titles, **({"file": file} if file else {})})
        if "message" in entry:
            return
        entry["status"] = "unloaded" if status == "failed" and not titles else status
        if error:
            entry["message"] = "".join(traceback.format_exception(*error))[-20000:]

    def after(name, listener):
        original = getattr(result, name)

        def both(*given):
            original(*given)
            listener(*given)

        setattr(result, name, both)

    after("addSuccess", lambda test: note(test, "passed"))
    after("addFailure", lambda test, error: note(test, "failed", error))
    after("addError", lambda test, error: note(test, "failed", error))
    after("addSubTest", lambda test, _, error: note(test, "failed" if error else "passed", error))
    # A skipped subtest leaves its test as it is.
    after("addSkip", lambda test, _: hasattr(test, "test_case") or note(test, "skipped"))
    after("addExpectedFailure", lambda test, _: note(test, "skipped"))
    after("addUnexpectedSuccess", lambda test: note(test, "failed"))
    result.failfast = False


def watch(runner):
    run = runner.run

    def reporting(self, suite):
        # Taken out of the environment, so that a runner which the tests themselves start adds nothing to the report.
        reports = os.environ.pop("PAWL_PYTHON_REPORTS", None)
        if not reports:
            return run(self, suite)
        fill, request, tests = pawl_probe.begin(reports, "unittest"), pawl_probe.request_in(reports), {}
        if "files" in request:
            chosen = request.get("titles")
            prune(suite, lambda file, titles: file in request["files"] and (not chosen or not titles or titles[-1] in chosen))

        def recorded(result):
            record(result, cases_of(suite), tests)
            pawl_probe.keep_watching()
            return suite(result)

        result = run(self, recorded)
        fill(list(tests.values()))
        pawl_probe.end_soon_if_failed(tests.values())
        os.environ["PAWL_PYTHON_REPORTS"] = reports
        return result

    runner.run = reporting
