"""All of CLBlast's testers, programs that use CLBlast, and filling the cache."""

import os
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import LIBRARY, PREFIX
from programs import python, run, statistics, tester

PYCLBLAST = """
import numpy as np, pyclblast, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
a = np.arange(12, dtype=np.float32).reshape(3, 4)
on_device = lambda values: pyopencl.array.to_device(queue, np.ascontiguousarray(values, np.float32))
c, x, norm = on_device(np.zeros((3, 3))), on_device([3, -4]), on_device([[0]])
pyclblast.gemm(queue, 3, 3, 4, on_device(a), on_device(a.T), c, a_ld=4, b_ld=3, c_ld=3).wait()
pyclblast.nrm2(queue, 2, x, norm).wait()
pyclblast.axpyBatched(queue, 1, on_device([1, 1]), x, [2.0, 3.0], [0, 1], [1, 0]).wait()
assert (c.get() == a @ a.T).all() and norm.get() == 5 and list(x.get()) == [6, -2]
"""

PYGPU = """
import numpy as np, pygpu, pygpu.blas
context = pygpu.init("opencl0:0")
a, x = np.arange(12, dtype=np.float32).reshape(3, 4), np.arange(4, dtype=np.float32)
da, dx = pygpu.array(a, context=context), pygpu.array(x, context=context)
assert (np.asarray(pygpu.blas.gemm(1, da, da, 0, trans_b=True)) == a @ a.T).all()
assert (np.asarray(pygpu.blas.gemv(2, da, dx, 0)) == 2 * a @ x).all()
assert (np.asarray(pygpu.blas.ger(1, dx, dx)) == np.outer(x, x)).all()
assert np.asarray(pygpu.blas.dot(dx, dx)) == x @ x
"""


class Programs(unittest.TestCase):
    def test_all_of_clblasts_testers(self):
        testers = sorted(Path("/usr/bin").glob("clblast_test_x*"))
        self.assertEqual(len(testers), 50)
        with ThreadPoolExecutor(min(os.cpu_count(), 4)) as pool:
            for path, (passed, skipped) in zip(testers, pool.map(tester, testers)):
                print(f"{path.name}: {passed} passed, {skipped} skipped", flush=True)

    def test_pyclblast_built_for_the_real_library(self):
        tools = PREFIX / "python"
        run(sys.executable, "-m", "venv", "--system-site-packages", tools)
        run(tools / "bin/pip", "install", "--no-deps", "pyclblast==1.4.0")
        for setting in dict(LD_PRELOAD=LIBRARY), dict(LD_LIBRARY_PATH=LIBRARY.parent):
            self.assertIn('"device_calls":3,', run(tools / "bin/python", "-c", PYCLBLAST, **setting).stderr)

    def test_libgpuarray(self):
        self.assertIn('"device_calls":4,', python(PYGPU, LD_LIBRARY_PATH=LIBRARY.parent).stderr)

    def test_after_filling_the_cache_no_routine_compiles(self):
        every_routine = """if True:
            from client import *
            from references import *
            queue = Queue()
            for routine in REFERENCES:
                for case in cases(routine, LETTERS, 6, largest=150):
                    assert case.run(queue)[0] == "Success"
        """
        with tempfile.TemporaryDirectory() as cache:
            python("from client import *; assert call('FillCache', device=DEVICE) == 'Success'", KILNBLAS_CACHE_DIR=cache)
            self.assertEqual(statistics(python(every_routine, KILNBLAS_CACHE_DIR=cache))["source_builds"], 0)
