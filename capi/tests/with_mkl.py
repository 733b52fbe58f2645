"""The real MKL as the host's BLAS. `capi/tests/run mkl` installs it and runs these."""

import os
import unittest

from hosts import GEMMT_CALLS, compare, gemmt, job

MKL: str = os.environ["TEST_MKL"]
SEQUENTIAL: dict[str, str] = {"MKL_THREADING_LAYER": "SEQUENTIAL"}


class Mkl(unittest.TestCase):
    def test_results_arrive_from_both_of_its_interfaces(self) -> None:
        for layer in ["LP64", "GNU,LP64"]:
            for name, calls in [("results", 10), ("calls", 7), ("beyond_reference", 2)]:
                result = job(MKL, "auto", name, MKL_INTERFACE_LAYER=layer, **SEQUENTIAL)
                self.assertEqual((result.counts, result.messages), ([(0, calls)], []))

    def test_what_it_accepts_is_handed_to_it(self) -> None:
        compare(MKL, "auto", MKL, "any", **SEQUENTIAL)

    def test_gemmt(self) -> None:
        self.assertEqual(gemmt(MKL, "never", **SEQUENTIAL).counts, [(0, GEMMT_CALLS)])
