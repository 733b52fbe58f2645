"""NumPy and ScaLAPACK as Debian builds them, with the library preloaded."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, SYSTEM, TESTS, run

SCALAPACK: Path = SYSTEM / "scalapack/openmpi-tests"
LU_PROBLEMS: str = """'LU on four ranks'
'local ranks'
'LU.out'
6       report to stdout
2       problems
17 150  M
17 150  N
1       block sizes
32
1       counts of right-hand sides
9
1       their block sizes
5
2       grids
2 1     P
2 4     Q
1.0     threshold
F       iterative refinement
"""


class Programs(unittest.TestCase):
    def test_numpy(self) -> None:
        command = ["/usr/bin/python3", TESTS / "numpy_client.py"]
        result = run(command, LD_PRELOAD=LIBRARY, KILNBLAS_OFFLOAD="always")
        child, parent = result.stats
        self.assertTrue(parent["device_calls"] > 0 and parent["host_calls"] == 0, parent)
        self.assertTrue(child["device_calls"] == 0 and child["host_calls"] > 0, child)
        self.assertEqual(len(result.messages), 1, result.errors)

    def test_numpy_hands_small_calls_to_its_own_private_blas(self) -> None:
        result = run(["/usr/bin/python3", TESTS / "numpy_client.py"], LD_PRELOAD=LIBRARY)
        self.assertTrue(all(stats["host_calls"] > 0 for stats in result.stats), result.errors)
        self.assertEqual((len(result.stats), result.messages), (2, []))

    def test_scalapack_lu_on_four_ranks_from_one_empty_cache(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            (Path(directory) / "LU.dat").write_text(LU_PROBLEMS)
            as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
            # Shared memory only, and ranks that wait leave the cores to those that compile.
            local = "--mca btl self,vader --mca mpi_yield_when_idle 1 --oversubscribe".split()
            command = ["mpirun.openmpi", *as_root, *local, "-n", "4", "-x", f"LD_PRELOAD={LIBRARY}"]
            settings = {"KILNBLAS_OFFLOAD": "always", "KILNBLAS_CACHE_DIR": f"{directory}/cache"}
            first, second = (run([*command, SCALAPACK / "xdlu"], directory, **settings) for _ in range(2))
        for result in first, second:
            outcomes = re.findall(r"(\d+) tests (?:completed and )?(passed|failed|skipped)", result.output)
            self.assertEqual(outcomes, [("4", "passed"), ("0", "failed"), ("0", "skipped")], result.output)
            on_device = [stats["device_calls"] > 0 and stats["host_calls"] == 0 for stats in result.stats]
            self.assertEqual(on_device, [True] * 4, result.errors)
        self.assertGreater(sum(stats["source_builds"] for stats in first.stats), 0)
        self.assertEqual(sum(stats["source_builds"] for stats in second.stats), 0)
