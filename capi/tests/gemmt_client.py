"""gemmt and gemmtr of the library in its argument, with every option, against NumPy's own loops."""

import ctypes
import itertools
import sys

import numpy as np

# An order that the substitute halves twice, with a remainder.
N, K, PITCH = 37, 5, 40
TYPES: dict[str, type] = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}

library = ctypes.CDLL(sys.argv[1])
random = np.random.default_rng(0)
cases = itertools.product(TYPES, ["fortran", "columns", "rows"], "UL", "NTCR", "NTCR")
for number, (kind, form, uplo, transa, transb) in enumerate(cases):
    dtype, order = TYPES[kind], "C" if form == "rows" else "F"
    parts = random.integers(-3, 4, (2, 3, PITCH, PITCH))
    a, b, c = (np.array(it, dtype, order=order) for it in parts[0] + (1j * parts[1] if kind in "cz" else 0))
    alpha, beta = [(2, -1), (1, 0), (0, 2), (-1, 1), (0, 0)][number % 5]
    left, right = ({"N": it, "T": it.T, "C": it.T.conj(), "R": it.conj()}[op] for it, op in [(a, transa), (b, transb)])
    updated = alpha * np.einsum("ik,kj", left[:N, :K], right[:K, :N], optimize=False) + beta * c[:N, :N]
    stored = np.triu_indices(N) if uplo == "U" else np.tril_indices(N)
    expected = c.copy()
    expected[stored] = updated[stored]
    if beta == 0:
        c[stored] = np.nan

    name = kind + ["gemmt", "gemmtr"][number % 7 % 2]
    scalars = [np.array([it], dtype).ctypes for it in (alpha, beta)]
    if form == "fortran":
        n, k, pitch = (ctypes.byref(ctypes.c_int(it)) for it in (N, K, PITCH))
        function, options = library[f"{name}_"], [it.encode() for it in (uplo, transa, transb)]
    else:
        n, k, pitch = N, K, PITCH
        function = library[f"cblas_{name}"]
        options = [101 + (form == "columns"), 121 + "UL".index(uplo)]
        options += [111 + "NTCR".index(it) for it in (transa, transb)]
        if kind in "sd":
            scalars = [np.ctypeslib.as_ctypes_type(dtype)(it) for it in (alpha, beta)]
    inputs = [it.ctypes if alpha else None for it in (a, b)]
    function(*options, n, k, scalars[0], inputs[0], pitch, inputs[1], pitch, scalars[1], c.ctypes, pitch)
    np.testing.assert_array_equal(c, expected, f"{name} {form} {uplo} {transa} {transb} {alpha} {beta}")
