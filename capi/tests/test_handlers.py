"""Which handler hears of an illegal argument."""

import unittest
from pathlib import Path

from harness import LIBRARY, LINK_FLAGS, REFERENCE_BLAS, SYSTEM, TESTS, build, library, run

# Both have handlers of their own, which end the process.
LAPACK_AND_BLAS: list[Path] = [SYSTEM / "lapack/liblapack.so.3", REFERENCE_BLAS]


def heard_by(name: str, in_c: str = "cblas_dger:2") -> list[str]:
    return [f"{name} {report}" for report in ["DGEMM :8", in_c, "DPOTRF:4"]]


def caller(*libraries: str | Path) -> Path:
    return build("illegal_calls.c", "-DPROGRAM", "-Wl,--no-as-needed", *libraries, "-ldl")


def module(*options: str | Path) -> Path:
    return library("illegal_calls.c", *options, *LAPACK_AND_BLAS)


class Handlers(unittest.TestCase):
    def check(self, command: list[str | Path], heard: list[str], printed: int) -> None:
        paths = ":".join(str(path.parent) for path in LAPACK_AND_BLAS)
        result = run(command, LD_PRELOAD=LIBRARY, LD_LIBRARY_PATH=paths)
        self.assertEqual((result.output.splitlines(), len(result.messages)), (heard, printed), result.errors)

    def test_never_those_of_blas_or_lapack(self) -> None:
        self.check([caller(*LAPACK_AND_BLAS)], [], 3)

    def test_those_of_a_linked_library_wherever_it_comes(self) -> None:
        handlers = library("handlers.c", '-DNAME="linked"')
        for order in [[handlers, *LAPACK_AND_BLAS], [*LINK_FLAGS, *LAPACK_AND_BLAS, handlers]]:
            self.check([caller(*order)], heard_by("linked"), 0)

    def test_each_private_module_has_its_own_and_no_others(self) -> None:
        first = module(TESTS / "handlers.c", '-DNAME="first"')
        second = module(library("handlers.c", '-DNAME="second"', "-DFORTRAN_ONLY"))
        heard = heard_by("first") + heard_by("second", "DGER  :1")
        self.check([caller(*LAPACK_AND_BLAS), first, second, module()], heard, 6)

    def test_global_ones_come_before_a_modules(self) -> None:
        command = [caller(library("handlers.c", '-DNAME="linked"'), *LAPACK_AND_BLAS)]
        self.check([*command, module(TESTS / "handlers.c", '-DNAME="first"')], 2 * heard_by("linked"), 0)

    def test_numpy_raises_its_error(self) -> None:
        script = "import numpy.linalg.lapack_lite as l, numpy; a = numpy.ones(1); l.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)"
        result = run(["/usr/bin/python3", "-c", script], status=1, LD_PRELOAD=LIBRARY)
        self.assertIn("ValueError: On entry to DORGQR parameter number 5", result.errors)
