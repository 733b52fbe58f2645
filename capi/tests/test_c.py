"""A C program, linked and preloaded, in every mode and with a failing driver."""

import re
import signal
import tempfile
import unittest
from pathlib import Path

from harness import LIBRARY, PREFIX, REFERENCE, TESTS, Run, build, output, pkg_config, program, run, shim

CALLS: int = 7


def client(*options: str) -> Path:
    return program("client.c", *options)


def symbols(library: Path) -> set[str]:
    return set(output("nm", "-D", "--defined-only", "-j", library).split())


class Interface(unittest.TestCase):
    def test_the_symbols_are_the_reference_librarys_and_the_extensions(self) -> None:
        routines = [kind + name for kind in "sdcz" for name in ["gemmt", "gemmtr", "axpby", "omatcopy"]]
        extensions = {symbol for name in routines for symbol in [f"{name}_", f"cblas_{name}"]}
        solvers = "getrf getrs gesv getri gecon potrf potrs posv potri pocon trtri geqrf gels gelsd gesdd gesvd".split()
        lapack = {f"{kind}{name}_" for kind in "sdcz" for name in solvers}
        lapack |= {f"{prefix}{name}_" for prefix in ["sor", "dor", "cun", "zun"] for name in ["gqr", "mqr"]}
        lapack |= {f"{prefix}{name}_" for prefix in ["ssy", "dsy", "che", "zhe"] for name in ["evd", "evr"]}
        self.assertEqual(symbols(LIBRARY), symbols(REFERENCE / "libblas.so.3") | extensions | lapack)

    def test_the_headers_declare_every_routine(self) -> None:
        text = "".join(path.read_text() for path in (PREFIX / "include").iterdir())
        declared = set(re.findall(r"^\w+ (\w+)\(", text, re.M))
        self.assertEqual(declared, {name for name in symbols(LIBRARY) if name.islower() and not name.endswith("sub_")})

    def test_the_version_is_the_packages(self) -> None:
        [version] = pkg_config("--modversion")
        self.assertIn(f'\nversion = "{version}"', (TESTS / "../../Cargo.toml").read_text())

    def test_corners_agree_with_the_reference(self) -> None:
        run([client(), "corners"], KILNBLAS_OFFLOAD="never", LD_LIBRARY_PATH=REFERENCE)
        self.assertEqual(run([client(), "corners"], KILNBLAS_OFFLOAD="always").stats[0]["host_calls"], 0)

    def test_non_finite_numbers_spread_as_in_the_reference(self) -> None:
        for mode in ["never", "always"]:
            run([client(), "non_finite"], KILNBLAS_OFFLOAD=mode, LD_LIBRARY_PATH=REFERENCE)

    def test_only_the_stored_triangle_is_written(self) -> None:
        self.assertEqual(run([client(), "updates"], KILNBLAS_OFFLOAD="always").counts, [(5, 0)])

    def test_illegal_arguments_are_reported(self) -> None:
        default = run([client(), "illegal"])
        self.assertRegex("\n".join(default.messages), r"DGEMM, .* 8 .*\n.*cblas_dgemm, .* 4 ")
        replaced = run([client("-DOWN_HANDLERS"), "illegal"])
        self.assertEqual((replaced.output, replaced.messages), ("DGEMM :8\ncblas_dgemm:4\n", []))


class Offload(unittest.TestCase):
    def test_each_mode_linked_preloaded_and_as_the_system_blas(self) -> None:
        stand_in = Path(tempfile.mkdtemp(dir=PREFIX))
        (stand_in / "libblas.so.3").symlink_to(LIBRARY)
        plain = build("client.c", "-l:libblas.so.3", f"-L{REFERENCE}")
        uses: list[tuple[Path, dict[str, Path]]] = [
            (client(), {}),
            (plain, {"LD_PRELOAD": LIBRARY}),
            (plain, {"LD_PRELOAD": LIBRARY, "LD_LIBRARY_PATH": REFERENCE}),
            (plain, {"LD_LIBRARY_PATH": stand_in}),
        ]
        for built, settings in uses:
            for mode, expected in [(" Always ", (CALLS, 0)), ("auto", (0, CALLS)), ("never", (0, CALLS))]:
                with self.subTest(mode=mode, **settings):
                    result = run([built, "calls"], KILNBLAS_OFFLOAD=mode, **settings)
                    self.assertEqual((result.counts, result.messages), ([expected], []))

    def test_a_small_program_never_loads_opencl(self) -> None:
        self.assertNotIn("libOpenCL", run([client(), "calls"], LD_DEBUG="files").errors)

    def test_nothing_is_printed_unasked(self) -> None:
        self.assertEqual(run([client(), "calls"], KILNBLAS_STATS="off").errors, "")

    def test_children_that_make_no_call_print_no_counts(self) -> None:
        self.assertEqual(run(["bash", "-c", "bash -c :; :"], LD_PRELOAD=LIBRARY).counts, [(0, 0)])

    def test_bad_settings_are_named_once(self) -> None:
        for name in ["KILNBLAS_OFFLOAD", "KILNBLAS_STATS", "KILNBLAS_HOST_BLAS"]:
            [message] = run([client(), "calls"], **{name: "nonsense"}).messages
            self.assertRegex(message, f'{name}.*"nonsense"')

    def test_a_second_process_compiles_nothing(self) -> None:
        settings = {"KILNBLAS_OFFLOAD": "always", "KILNBLAS_CACHE_DIR": tempfile.mkdtemp(dir=PREFIX)}
        [first], [second] = (run([client(), "calls"], **settings).stats for _ in range(2))
        self.assertGreater(first["source_builds"], 0)
        self.assertEqual((second["source_builds"], second["disk_hits"]), (0, first["source_builds"]))
        settings["KILNBLAS_SHIPPED_CACHES"] = settings["KILNBLAS_CACHE_DIR"]
        settings["KILNBLAS_CACHE_DIR"] = tempfile.mkdtemp(dir=PREFIX)
        [third] = run([client(), "calls"], **settings).stats
        self.assertEqual((third["source_builds"], third["shipped_hits"]), (0, first["source_builds"]))

    def test_large_calls_are_tried_on_the_device_when_the_host_is_slow(self) -> None:
        [(on_device, on_host)] = run([client(), "large"], LD_LIBRARY_PATH=REFERENCE).counts
        self.assertTrue(on_device > 0 and on_host > 0 and on_device + on_host == 12)

    def test_a_tuned_host_is_not_raced_against_its_own_processor(self) -> None:
        result = run([client(), "large"], KILNBLAS_DEVICE="cpu", KILNBLAS_HOST_BLAS="libopenblas.so.0")
        self.assertEqual(result.counts, [(0, 12)])

    def test_without_a_host_blas_every_call_is_on_the_device(self) -> None:
        self.assertEqual(run([client(), "calls"], KILNBLAS_HOST_BLAS="none").counts, [(CALLS, 0)])

    def test_a_forked_child_uses_the_host_and_says_so_once(self) -> None:
        result = run([client(), "forks"], KILNBLAS_OFFLOAD="always")
        self.assertEqual(result.counts, [(0, CALLS), (2 * CALLS, 0)])
        [message] = result.messages
        self.assertIn("fork", message)


class Failures(unittest.TestCase):
    def with_fault(self, job: str, fault: str, status: int = 0, **settings: str) -> Run:
        return run(
            [client(), job],
            PREFIX,
            status=status,
            KILNBLAS_OFFLOAD="always",
            OPENCL_DYLIB_PATH=shim(),
            SHIM_FAULTS=fault,
            **settings,
        )

    def test_the_host_takes_over_and_it_is_said_once(self) -> None:
        for fault in ["no-platform", "no-f64", "failed-allocation", "failed-build"]:
            with self.subTest(fault):
                result = self.with_fault("calls", fault)
                [message] = [line for line in result.messages if not line.startswith("warning")]
                self.assertIn("using the host's BLAS", message)
                self.assertEqual(sum(result.counts[0]), CALLS)

    def test_the_host_takes_over_from_a_kernel_that_fails_while_it_runs(self) -> None:
        self.assertEqual(self.with_fault("updates", "failed-run").counts, [(0, 5)])

    def test_with_nothing_to_fall_back_on_the_process_ends(self) -> None:
        result = self.with_fault("calls", "no-device", -signal.SIGABRT, KILNBLAS_HOST_BLAS="none")
        self.assertRegex(result.errors, "cblas_dgemm failed.*no OpenCL device")

    def test_a_half_written_output_ends_the_process(self) -> None:
        result = self.with_fault("large", "late-launch", -signal.SIGABRT, KILNBLAS_STAGING_LIMIT="1M")
        self.assertIn("overwritten", result.errors)
