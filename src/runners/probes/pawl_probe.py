"""What pawl's Python probes share: its request, the files that they leave, and the lines that ran."""

import atexit
import json
import os
import sys
import threading
import time

LINES_RUN = {}
_trace = None


def request_in(reports):
    path = os.path.join(reports, "request.json")
    if not os.path.exists(path):
        return {}
    with open(path) as file:
        return json.load(file)


def begin(reports, kind):
    """Makes a report's file at once, so that a crash leaves it empty. Returns the function that fills it."""
    path = os.path.join(reports, "%s-%d-%d.json" % (kind, time.time_ns(), os.getpid()))
    open(path, "w").close()

    def fill(value):
        with open(path, "w") as file:
            json.dump(value, file)

    return fill


def watch_lines(reports):
    """Starts before the project is imported, and uses the interpreter's own means."""
    global _trace
    paths = request_in(reports).get("measured")
    if not paths:
        return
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
        _trace = trace
        keep_watching()
    atexit.register(lambda: begin(reports, "lines")({path: sorted(lines) for path, lines in LINES_RUN.items()}))


def keep_watching():
    """Before Python 3.12 there is one tracer, and coverage.py takes its place."""
    if _trace:
        threading.settrace(_trace)
        sys.settrace(_trace)


def end_soon_if_failed(tests):
    """A test that fails often never ends its thread, and Python would wait for that for ever once its own work is done."""

    def end():
        threading.main_thread().join()
        waited_for = [one for one in threading.enumerate() if not one.daemon and one is not threading.main_thread()]
        time.sleep(2)
        if any(one.is_alive() for one in waited_for):
            os._exit(1)

    if any(test.get("status") == "failed" for test in tests):
        threading.Thread(target=end, daemon=True).start()
