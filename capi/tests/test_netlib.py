"""Netlib's 24 testers, with every call on the device."""

import os
import re
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import LIBRARY, REFERENCE, run

# The testers stop at 65. One size lies past each power of two that kernels tile by.
LARGER: dict[str, str] = {"N": "33 65", "K": "0 17", "INCX AND INCY": "1 -2"}


def enlarged(parameters: str) -> str:
    """A parameter file with larger sizes, and of the values of alpha and beta only the last."""
    lines = parameters.splitlines()
    for at, line in enumerate(lines):
        if found := re.search(r"NUMBER OF VALUES OF (.*\S)", line):
            values = LARGER.get(found[1]) or lines[at + 1].split("VALUES")[0].split()[-1]
            lines[at : at + 2] = str(len(values.split())), values
    return "\n".join(lines) + "\n"


def faults(program: str, parameters: str, passes_needed: int) -> str:
    """What is wrong with one run of a tester, if anything. They exit with 0 even on failure."""
    with tempfile.TemporaryDirectory() as directory:
        result = run(
            [REFERENCE / program],
            directory,
            parameters,
            LD_PRELOAD=LIBRARY,
            LD_LIBRARY_PATH=REFERENCE,
            KILNBLAS_OFFLOAD="always",
        )
        report = result.output + "".join(path.read_text() for path in Path(directory).glob("*.out"))
    [stats] = result.stats
    is_right = (
        not re.search(r"FAIL|FATAL|SUSPECT|\*\*\*\*\*|NOT TESTED|ABANDON", report)
        and len(re.findall(r"\bPASS(ED)?\b", report)) >= passes_needed
        and (not parameters or "END OF TESTS" in report)
    )
    on_device = stats["host_calls"] == 0 and stats["device_calls"] > 0 and not result.messages
    return "" if is_right and on_device else f"{program}:\n{report}\n{result.errors}"


class Netlib(unittest.TestCase):
    def check(self, runs: list[tuple[str, str, int]]) -> None:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            if found := "".join(pool.map(lambda arguments: faults(*arguments), runs)):
                self.fail(found)

    def check_level(self, level: int, larger: bool) -> None:
        runs = []
        for kind in "sdcz":
            # Each routine passes its error exits, and then its results in each layout.
            for program, file, passes in [
                (f"xblat{level}{kind}", f"{kind}blat{level}.in", 2),
                (f"x{kind}cblat{level}", f"{kind}in{level}", 3),
            ]:
                parameters = (REFERENCE / file).read_text()
                passes *= parameters.count("PUT F FOR NO TEST")
                runs.append((program, enlarged(parameters) if larger else parameters, passes))
        self.check(runs)

    def test_level_1(self) -> None:
        self.check([(name, "", 10) for kind in "sdcz" for name in (f"xblat1{kind}", f"x{kind}cblat1")])

    def test_level_2(self) -> None:
        self.check_level(2, larger=False)

    def test_level_2_larger(self) -> None:
        self.check_level(2, larger=True)

    def test_level_3(self) -> None:
        self.check_level(3, larger=False)

    def test_level_3_larger(self) -> None:
        self.check_level(3, larger=True)
