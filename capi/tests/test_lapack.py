"""LAPACK's routines: its own testers on the device, and where calls go otherwise."""

import os
import re
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import LIBRARY, OPENBLAS, REFERENCE, SYSTEM, Run, build, program, run, shim

LAPACK: Path = SYSTEM / "lapack"
NETLIB: str = f"{LAPACK}:{REFERENCE}"
# The number of kinds of matrix that each group has.
GROUPS: dict[str, int] = {"GE": 11, "PO": 9, "QR": 8, "TR": 18, "LS": 6}
# The routines of these two, or of all four with TEST_LAPACK_TYPES=sdcz.
TYPES: str = os.environ.get("TEST_LAPACK_TYPES", "dc")


def faults(kind: str, group: str, orders: str, sides: str) -> str:
    """What is wrong with one run of a tester, if anything. They exit with 0 even on failure."""
    lists = [orders, orders, sides]
    lines = ["title", *(line for values in lists for line in (str(len(values.split())), values))]
    # One block size and crossover, one rank, the usual threshold, and all three kinds of test.
    lines += ["1", "20", "1", "1", "50", "30.0", "T", "T", "T", f"{kind.upper()}{group} {GROUPS[group]}", ""]
    return faults_of(f"xlintst{kind}", lines)


def spectral_faults(kind: str, group: str, rows: str, columns: str = "") -> str:
    """The same for `sep.in` or `svd.in`, with one block size, the drivers, and all their kinds of matrix."""
    lines = [group, str(len(rows.split())), rows, *[columns] * bool(columns), "1", "20", "2", "1", *["2"] * bool(columns)]
    kinds = ["SVD 16"] if columns else ["SEP 20", " ".join(str(it) for it in range(1, 22) if it != 9)]
    return faults_of(f"xeigtst{kind}", [*lines, "50.0", "F", "T", "T", "1", *kinds])


def faults_of(tester: str, lines: list[str], judged=lambda output: output, **variables: str) -> str:
    result = run(
        [LAPACK / tester],
        text="\n".join(lines) + "\n",
        LD_PRELOAD=LIBRARY,
        LD_LIBRARY_PATH=NETLIB,
        KILNBLAS_OFFLOAD="always",
        **variables,
    )
    is_right = (
        not re.search(r"failed|\*\*\*|not tested|Invalid|returned INFO", judged(result.output))
        and "passed the threshold" in result.output
        and "passed the tests of the error exits" in result.output
        and "End of tests" in result.output
    )
    [(device_calls, host_calls)] = result.counts
    on_device = device_calls > 0 and host_calls == 0 and not result.messages
    return "" if is_right and on_device else f"{tester}:\n{result.output}\n{result.errors}"


class Testers(unittest.TestCase):
    def check(self, runs: list[tuple[str, ...]], faults=faults) -> None:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            if found := "".join(pool.map(lambda it: faults(*it), [(kind, *it) for it in runs for kind in TYPES])):
                self.fail(found)

    def test_small_orders(self) -> None:
        self.check([(group, "0 1 2 5", "2") for group in GROUPS])

    def test_orders_past_one_block(self) -> None:
        self.check([(group, "132", "2") for group in GROUPS])

    def test_eigenvalues_and_the_svd(self) -> None:
        self.check([("SEP", "0 1 2 5"), ("SVD", "0 1 2 3 5 35 4 36", "1 1 3 2 5 34 40 36")], spectral_faults)


class Offload(unittest.TestCase):
    def solve(self, order: int, calls: int, status: int = 0, **settings: str | Path) -> Run:
        return run([program("lapack_client.c"), str(order), str(calls)], status=status, **settings)

    def test_no_host_lapack_is_needed(self) -> None:
        self.assertEqual(self.solve(50, 2, KILNBLAS_HOST_LAPACK="none").counts, [(2, 0)])
        ended = self.solve(5, 1, -signal.SIGABRT, KILNBLAS_HOST_LAPACK="none", KILNBLAS_OFFLOAD="never")
        self.assertIn("no LAPACK", ended.errors)

    def test_small_calls_go_to_the_host_linked_or_preloaded(self) -> None:
        self.assertEqual(self.solve(50, 3, KILNBLAS_HOST_LAPACK=OPENBLAS).counts, [(0, 3)])
        preloaded = run([build("lapack_client.c", f"-l:{OPENBLAS}"), "50", "3"], LD_PRELOAD=LIBRARY)
        self.assertEqual(preloaded.counts, [(0, 3)])

    def test_blas_calls_inside_the_hosts_lapack_may_go_to_the_device(self) -> None:
        [(on_device, on_host)] = self.solve(20, 1, LD_LIBRARY_PATH=NETLIB, KILNBLAS_HOST_BLAS="none").counts
        self.assertTrue(on_device > 10 and on_host == 1, (on_device, on_host))

    def test_large_calls_are_tried_on_the_device_when_the_host_is_slow(self) -> None:
        # At this order, no BLAS call inside the host's routine is large enough to be tried.
        result = self.solve(450, 30, LD_LIBRARY_PATH=NETLIB)
        self.assertGreaterEqual(result.counts[0][0], 3, result.errors)

    def test_the_host_takes_over_from_a_failing_device(self) -> None:
        for fault in ["no-f64", "failed-allocation"]:
            result = self.solve(
                30,
                2,
                KILNBLAS_OFFLOAD="always",
                KILNBLAS_HOST_LAPACK=OPENBLAS,
                OPENCL_DYLIB_PATH=shim(),
                SHIM_FAULTS=fault,
            )
            self.assertEqual(result.counts, [(0, 2)])
            self.assertIn("using the host's LAPACK", result.errors)

    def test_a_bad_setting_is_named(self) -> None:
        [message] = self.solve(5, 2, KILNBLAS_HOST_LAPACK=REFERENCE / "libblas.so.3").messages
        self.assertRegex(message, "KILNBLAS_HOST_LAPACK.*no LAPACK routines")

    def test_a_workspace_query_is_never_rounded_down(self) -> None:
        for mode in ["always", "auto"]:
            result = run([program("lapack_client.c")], KILNBLAS_OFFLOAD=mode, LD_LIBRARY_PATH=NETLIB)
            self.assertEqual(result.counts, [(0, 0)])

    def test_least_squares_rescales_as_the_reference_does(self) -> None:
        for mode, counts in [("never", 0), ("always", 3)]:
            result = run([program("lapack_client.c"), "extreme"], KILNBLAS_OFFLOAD=mode, LD_LIBRARY_PATH=NETLIB)
            self.assertEqual(result.counts[0][0], counts)
