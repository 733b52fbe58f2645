"""The library in a process that throws, exits, cancels threads and loads other libraries."""

import tempfile
import unittest
from functools import cache
from pathlib import Path

from harness import LINK_FLAGS, PREFIX, REFERENCE, SYSTEM, TESTS, output, pkg_config, run

WIDE_BLAS: Path = SYSTEM / "blas64/libblas64.so.3"


@cache
def program() -> Path:
    flags = ["-Wall", "-Werror", "-pthread", *pkg_config("--cflags"), *LINK_FLAGS, "-ldl"]
    output("c++", TESTS / "neighbours.cc", "-o", PREFIX / "neighbours", *flags)
    return PREFIX / "neighbours"


class Neighbours(unittest.TestCase):
    def test_handlers_of_illegal_arguments_may_throw(self) -> None:
        self.assertEqual(run([program(), "throws"]).counts, [(0, 1)])

    def test_the_host_takes_calls_from_exit_handlers(self) -> None:
        empty = {name: tempfile.mkdtemp(dir=PREFIX) for name in ["KILNBLAS_CACHE_DIR", "POCL_CACHE_DIR"]}
        result = run([program(), "exits"], PREFIX, KILNBLAS_OFFLOAD="always", **empty)
        [message] = result.messages
        self.assertIn("exiting", message)
        self.assertEqual(result.counts, [(1, 1)])

    def test_a_thread_is_cancelled_between_calls(self) -> None:
        [(on_device, on_host)] = run([program(), "cancels"], KILNBLAS_OFFLOAD="always").counts
        self.assertTrue(on_device > 10 and on_host == 0)

    def test_only_the_blas_is_kept_loaded(self) -> None:
        for name, links in [("plain", []), ("user", ["-Wl,--no-as-needed", REFERENCE / "libblas.so.3"])]:
            plugin = PREFIX / f"{name}.so"
            output("cc", "-shared", "-o", plugin, "-xc", "/dev/null", "-xnone", *links)
            self.assertEqual(run([program(), "loads"], PLUGIN=plugin).output, "unloaded\n")
        self.assertEqual(run([program(), "loads"], PLUGIN=REFERENCE / "libblas.so.3").output, "kept\n")

    def test_a_blas_with_64_bit_integers_is_not_the_host(self) -> None:
        self.assertEqual(run([program(), "loads"], PLUGIN=WIDE_BLAS).counts, [(0, 1)])

    def test_an_unfit_choice_of_host_is_named(self) -> None:
        for library, reason in [(str(WIDE_BLAS), "64-bit integers"), ("libm.so.6", "no BLAS routines")]:
            result = run([program(), "throws"], KILNBLAS_HOST_BLAS=library)
            [message] = result.messages
            self.assertIn(reason, message)
            self.assertEqual(result.counts, [(0, 1)])
