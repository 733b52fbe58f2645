"""Products and solves through NumPy, alone, from threads and after a fork."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np


def check(seed: int, dtype: type = np.float64) -> None:
    random = np.random.default_rng(seed)

    def matrix(rows: int, columns: int) -> np.ndarray:
        real, imaginary = random.standard_normal((2, rows, columns))
        return (real + 1j * imaginary if np.issubdtype(dtype, np.complexfloating) else real).astype(dtype)

    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Unoptimised, einsum uses no BLAS."""
        return np.einsum("ij,j...->i...", a, b, optimize=False)

    def close(got: np.ndarray, expected: np.ndarray) -> None:
        tolerance = 1000 * np.finfo(dtype).eps * np.abs(expected).max()
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance)

    a, b = matrix(150, 130), matrix(130, 170)
    for left, right in [(a, b), (b.T, a.T), (a, a.T), (a[::2, 5:], b[5:, :99]), (a, b[:, 3])]:
        close(left @ right, product(left, right))
    close(np.vdot(a, a), (a.conj() * a).sum())

    square = matrix(130, 130) + 40 * np.eye(130, dtype=dtype)
    close(product(square, np.linalg.solve(square, b)), b)
    close(product(*np.linalg.qr(a[:, :40])), a[:, :40])
    gram = product(square, square.conj().T)
    lower = np.linalg.cholesky(gram)
    close(product(lower, lower.conj().T), gram)

    values, vectors = np.linalg.eigh(gram)
    close(product(gram, vectors), vectors * values)
    u, values, vh = np.linalg.svd(a, full_matrices=False)
    close(product(u * values, vh), a)
    x, squares, rank, _ = np.linalg.lstsq(a[:, :40], a[:, 50], rcond=None)
    close(x, product(np.linalg.pinv(a[:, :40]), a[:, 50]))
    close(squares, (abs(product(a[:, :40], x) - a[:, 50]) ** 2).sum())
    assert rank == 40


for kind in (np.float32, np.float64, np.complex64, np.complex128):
    check(0, kind)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(check, range(8)))
if os.fork() == 0:
    check(8)
    sys.exit()
assert os.wait()[1] == 0
check(9)
