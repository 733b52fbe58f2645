"""LAPACK's own inputs for the symmetric eigenproblem and the SVD, whole. They are slow."""

import unittest

from test_lapack import LAPACK, TYPES, faults_of


class Spectra(unittest.TestCase):
    def test_lapacks_own_inputs(self) -> None:
        for name in ["sep.in", "svd.in"]:
            for kind in TYPES:
                with self.subTest(name=name, kind=kind):
                    # A tester takes a blank line for a group that it lacks.
                    lines = (LAPACK / name).read_text().rstrip().splitlines()
                    self.assertEqual(faults_of(f"xeigtst{kind}", lines), "")
