"""Libraries that accept more than reference BLAS, lack a routine, or return results differently."""

import unittest

from harness import OPENBLAS, REFERENCE_BLAS, library
from hosts import GEMMT_CALLS, compare, gemmt, job


class Hosts(unittest.TestCase):
    def test_what_openblas_accepts_is_handed_to_it(self) -> None:
        self.assertEqual(compare(OPENBLAS, "auto", OPENBLAS, "any").stats[0]["device_calls"], 0)

    def test_what_openblas_accepts_works_over_the_reference(self) -> None:
        self.assertEqual(compare(REFERENCE_BLAS, "auto", OPENBLAS, "portable").stats[0]["device_calls"], 0)

    def test_what_openblas_accepts_works_on_the_device(self) -> None:
        self.assertEqual(compare(OPENBLAS, "always", OPENBLAS, "portable").stats[0]["host_calls"], 0)

    def test_level_1_on_the_device_spreads_non_finite_numbers_as_the_reference_does(self) -> None:
        compare("none", "always", REFERENCE_BLAS, "non-finite")

    def test_an_empty_operand_and_a_conjugated_one_in_every_mode(self) -> None:
        for host in [OPENBLAS, REFERENCE_BLAS]:
            for mode, counts in [("auto", (0, 2)), ("never", (0, 2)), ("always", (2, 0))]:
                self.assertEqual(job(host, mode, "beyond_reference").counts, [counts])

    def test_gemmt_on_the_device_and_over_hosts_that_lack_it(self) -> None:
        self.assertEqual(gemmt("none", "auto").counts, [(GEMMT_CALLS, 0)])
        for host, mode in [(OPENBLAS, "never"), (REFERENCE_BLAS, "auto")]:
            self.assertEqual(gemmt(host, mode).counts, [(0, GEMMT_CALLS)])

    def test_a_host_with_an_extension_takes_it(self) -> None:
        host = library("marking_blas.c", REFERENCE_BLAS)
        self.assertEqual(job(host, "auto", "extensions").output, "daxpby_ cblas_domatcopy dgemmtr_ ")

    def test_results_arrive_under_either_convention(self) -> None:
        for host in [library("f2c_blas.c", "-lm"), OPENBLAS, REFERENCE_BLAS]:
            self.assertEqual(job(host, "auto", "results").counts, [(0, 10)])
