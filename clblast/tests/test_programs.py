"""The library in other processes: linked, preloaded, and in the simulator."""

import os
import re
import shlex
import tempfile
import unittest
from pathlib import Path

from client import LIBRARY, PREFIX
from programs import TESTS, python, run, statistics, tester

SCAL = "from client import *; from references import cases; [case] = cases('scal', 'S', 1); queue = Queue()\n"


def symbols(library):
    return set(run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split())


class Programs(unittest.TestCase):
    def test_a_cpp_program_links_under_either_name(self):
        for package, name in ("kilnblas-clblast", "libkilnblas_clblast.so"), ("clblast", "libclblast.so.1"):
            flags = run("pkg-config", "--cflags", "--libs", PREFIX / f"lib/pkgconfig/{package}.pc").stdout
            program = PREFIX / package
            run("c++", "-Wall", "-Werror", TESTS / "client.cc", "-o", program, *shlex.split(flags), "-lOpenCL")
            self.assertIn(f"[{name}]", run("readelf", "--dynamic", program).stdout)
            self.assertEqual(statistics(run(program, LD_LIBRARY_PATH=LIBRARY.parent))["device_calls"], 4)

    def test_the_comparison_runs(self):
        run("c++", "-Wall", "-Werror", f"-I{PREFIX}/include", TESTS / "../compare.cc", "-o", PREFIX / "compare", "-lOpenCL")
        self.assertRegex(run(PREFIX / "compare", LIBRARY, LIBRARY, "first").stdout, r"\d ms\n")

    def test_it_exports_the_whole_interface_of_the_installed_clblast(self):
        [real] = Path("/usr/lib").glob("*/libclblast.so.1")
        is_interface = re.compile(r"CLBlast|_ZN7clblast(\w+StatusCode\w*cl_command_queue|\d+[A-Za-z]+(Parameters|Cache)E(v|P13_cl_dev))")
        wanted = set(filter(is_interface.match, symbols(real)))
        self.assertGreater(len(wanted), 500)
        self.assertEqual(wanted - symbols(LIBRARY), set())

    def test_some_of_clblasts_testers(self):
        for name in "amax", "nrm2", "dotc", "hpmv", "tbmv", "her2k", "trsm", "had", "axpybatched":
            with self.subTest(name):
                tester(f"clblast_test_x{name}")

    def test_clearing_the_cache_leaves_the_disk_and_a_second_process_builds_nothing(self):
        code = SCAL + "case.verify(queue); case.verify(queue); call('ClearCache'); case.verify(queue)"
        with tempfile.TemporaryDirectory() as cache:
            first, second = (statistics(python(code, KILNBLAS_CACHE_DIR=cache)) for _ in range(2))
        self.assertEqual(first, dict(device_calls=3, host_calls=0, source_builds=1, disk_hits=1))
        self.assertEqual(second, dict(device_calls=3, host_calls=0, source_builds=0, disk_hits=2))

    def test_a_bad_setting_is_named(self):
        done = python(SCAL + "print(case.run(queue)[0])", KILNBLAS_SCRATCH_LIMIT="plenty")
        self.assertEqual(done.stdout, "UnknownError\n")
        self.assertIn("KILNBLAS_SCRATCH_LIMIT", done.stderr)

    def test_the_kernels_for_gpus_are_clean_under_oclgrind_and_never_read_a_write_only_buffer(self):
        code = """if True:
            from client import *
            from references import cases
            queue = Queue()
            for routine in "had", "amax", "min", "im2col", "col2im", "axpyBatched", "axpy":
                for case in cases(routine, "SZH", 2, largest=5000 if routine in ("amax", "min") else 7):
                    case.verify(queue, WRITE_ONLY)
            for case in cases("gemmBatched", "SDCZH", 8):
                case.verify(queue, WRITE_ONLY)
        """
        simulator = dict(OPENCL_DYLIB_PATH="/usr/lib/oclgrind/liboclgrind-rt.so", OCLGRIND_DATA_RACES="1")
        self.assertEqual(statistics(python(code, **simulator))["device_calls"], 82)

    def test_bench_does_not_take_it_for_clblast(self):
        bench = os.environ["TEST_COMMAND"], "bench", "--shape", "8", "--type", "f32", "--time", "1ms", "--library", "clblast"
        for setting in dict(LD_PRELOAD=LIBRARY), dict(LD_LIBRARY_PATH=LIBRARY.parent):
            self.assertRegex(run(*bench, **setting).stderr, "clblast is left out: .*kilnblas")
