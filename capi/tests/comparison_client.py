"""Makes random small calls, legal or not, of every routine in the headers, here and in another BLAS.

Usage: comparison_client.py PREFIX PEER KIND, with handlers.c preloaded. It prints each routine's first
call that the peer accepts and that gives another result here. The kinds of call:

- any
- portable: without what is left to the host, OpenBLAS's own letters and nrm2's increments below 1
- non-finite: level 1 alone, since the order of operations decides the rest
"""

import ctypes
import random
import re
import sys
from pathlib import Path

import numpy as np

CALLS: int = 150
# These have no size or option, or take a coded array.
LEFT_OUT: str = r"rotm|rotg|cabs1|xerbla|lsame"
NON_FINITE: str = r"(scal|axpy|swap|[sdcz]copy|\b[sd]rot|rotg|dot|dot._sub|asum|nrm2)_?$"
TYPES: dict[str, type] = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
SCALARS: dict[str, type] = {"int": ctypes.c_int, "float": ctypes.c_float, "double": ctypes.c_double}
RESULTS: dict[str, type | None] = {**SCALARS, "size_t": ctypes.c_size_t, "void": None}
LETTERS: dict[str, str] = {
    "trans": "NTCRntcr" * 2 + "X",
    "uplo": "ULul" * 3 + "X",
    "diag": "NUnu",
    "side": "LRlr",
    "layout": "CRcr",
}
NUMBERS: dict[str, list[int]] = {
    "trans": [111, 112, 113, 114],
    "uplo": [121, 122],
    "diag": [131, 132],
    "side": [141, 142],
    "layout": [101, 102],
    "inc": [1, 2, -1, -2] * 3 + [0],
    "ld": [0, 0, 1, 2, 3, 7, 7, 7, 7],
    "": [0, 1, 2, 3] * 4 + [-1],
}


def draw(routine: str, parameter: str) -> object:
    """A value for a parameter as the header declares it. Pointers are to arrays."""
    kind, pointer, name = re.findall(r"(\w+) (\*?)(\w+)$", parameter)[0]
    if kind == "char":
        return random.choice(next(v for key, v in LETTERS.items() if name.startswith(key))).encode()
    if kind == "int" or kind.startswith("CBLAS"):
        value = random.choice(next(v for key, v in NUMBERS.items() if name.startswith(key)))
        # OpenBLAS 0.3.21 gets this wrong on the processors that it does not know.
        if "zaxpy" in routine and name == "incx":
            value = value or 1
        if data == "portable" and "nrm2" in routine:
            value = max(value, 1)
        return np.array([value], np.int32) if pointer else ctypes.c_int(value)
    is_scalar = name in ("alpha", "beta", "addend") or "rot" in routine and name in ("c", "s")
    values = [0, 1, 2, -1] if is_scalar else [1, -1, 2, -2]
    if data == "non-finite":
        values += [0, 3, np.inf, -np.inf, np.nan]
    if not pointer:
        return SCALARS[kind](random.choice(values))
    precision = {"float": "s", "double": "d"}.get(kind) or re.findall("[cz]", routine.removeprefix("cblas_"))[0]
    if kind == "void":
        values = [complex(real, random.choice([0, random.choice(values)])) for real in values * 3]
    return np.array(random.choices(values, k=1 if is_scalar else 40), TYPES[precision])


def call(library: ctypes.CDLL, routine: str, result: str, arguments: list[object]) -> np.ndarray | None:
    """The parts of the result and of all arrays afterwards, or None if an argument was illegal."""
    copies = [it.copy() if isinstance(it, np.ndarray) else it for it in arguments]
    function = library[routine]
    function.restype = RESULTS[result]
    reports.value = 0
    lengths = [ctypes.c_size_t(1)] * 4
    value = function(*(it.ctypes if isinstance(it, np.ndarray) else it for it in copies), *lengths)
    arrays = [it for it in copies if isinstance(it, np.ndarray)]
    return None if reports.value else np.concatenate([[value or 0], *arrays], dtype=complex).view(float)


prefix, peer_name, data = sys.argv[1:]
reports = ctypes.c_int.in_dll(ctypes.CDLL(None), "illegal_arguments")
ours, peer = ctypes.CDLL(f"{prefix}/lib/libkilnblas_capi.so"), ctypes.CDLL(peer_name)
headers = "".join(Path(prefix, "include", name).read_text() for name in ["kilnblas.h", "kilnblas_fortran.h"])
if data == "any":
    LETTERS["trans"] += "OUSD"
    LETTERS["uplo"] += "VM"
compared = 0
for result, routine, parameters in re.findall(r"^(\w+) (\w+)\((.*?)\);", headers, re.M | re.S):
    is_wanted = re.search(NON_FINITE, routine) if data == "non-finite" else not re.search(LEFT_OUT, routine)
    if not is_wanted or result not in RESULTS or not hasattr(peer, routine):
        continue
    random.seed(routine)
    for _ in range(CALLS):
        arguments = [draw(routine, parameter) for parameter in parameters.split(",")]
        if (expected := call(peer, routine, result, arguments)) is None:
            continue
        compared += 1
        got = call(ours, routine, result, arguments)
        if got is None or not np.allclose(got, expected, rtol=1e-5, atol=1e-5, equal_nan=True):
            shown = [it[0] if isinstance(it, np.ndarray) else getattr(it, "value", it) for it in arguments]
            print(routine, "refused" if got is None else "differs", *shown)
            break
print("compared", compared)
