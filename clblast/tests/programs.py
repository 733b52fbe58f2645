"""Runs other programs, and reads what the library reports."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from client import LIBRARY

TESTS = Path(__file__).resolve().parent


def run(*command, **settings):
    environment = {**os.environ, "KILNBLAS_STATS": "1", "PYTHONPATH": TESTS, **settings}
    done = subprocess.run(command, env=environment, text=True, capture_output=True, timeout=1800)
    assert done.returncode == 0, f"{command} ended with {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done


def python(code, **settings):
    return run(sys.executable, "-B", "-c", code, **settings)


def statistics(done):
    """The line of a process that printed nothing else to stderr."""
    assert re.fullmatch(r"kilnblas: {.*}\n", done.stderr), done.stderr
    return json.loads(done.stderr.removeprefix("kilnblas: "))


def tester(path):
    """Runs one of CLBlast's testers over the library, and returns how many tests passed and were skipped."""
    done = run(path, LD_PRELOAD=LIBRARY, LD_BIND_NOW="1", LD_DEBUG="bindings")
    passed, skipped, failed = (
        sum(map(int, re.findall(rf"(\d+) test\(s\) {what}", done.stdout))) for what in ("passed", "skipped", "failed")
    )
    left = re.findall(r"to \S*/libclblast\.so\S* .*symbol `(\w*clblast\w*StatusCode\w*cl_command_queue\w*)", done.stderr)
    [calls] = map(int, re.findall(r'"device_calls":(\d+)', done.stderr))
    assert failed == 0 and calls >= passed > 0 and not left, f"{path}: {calls} calls, {left}\n{done.stdout[-4000:]}"
    return passed, skipped
