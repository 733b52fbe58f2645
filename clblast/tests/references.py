"""What each routine computes, in NumPy."""

import numpy as np
from case import Case
from client import name_of

REFERENCES = {}


def reference(*routines):
    return lambda function: REFERENCES.update(dict.fromkeys(routines, function))


def cases(routine, letters, count, **options):
    for letter in letters:
        for seed in range(count if name_of(routine, letter) else 0):
            case = Case(name_of(routine, letter), letter, [seed, *routine.encode()], **options)
            REFERENCES[routine](case)
            yield case


def op(transpose, a):
    return a if transpose == "No" else np.swapaxes(a if transpose == "Yes" else a.conj(), -1, -2)


def stored(transpose, rows, columns):
    return (rows, columns) if transpose == "No" else (columns, rows)


def mirror(c):
    return "Conjugate" if c.name[1] == "h" else "Yes"


def symmetric(c, name, order):
    half = c.half(name, order)
    diagonal = np.diag(np.diag(half))
    return half - diagonal + op(mirror(c), half - diagonal) + (diagonal.real if c.name[1] == "h" else diagonal)


def triangular(c, order):
    """Its diagonal dominates, so that a solve is well conditioned."""
    half = c.half("a", order)
    half = c.assign("ap" if c.name[2] == "p" else "a", half / order + 2 * np.eye(order))
    if c.diagonal == "Unit":
        np.fill_diagonal(half, 1)
    return op(c.a_transpose, half)


def update(c, name, order, term, beta=1):
    """Adds to a symmetric matrix. With nothing to do, a Hermitian diagonal keeps its imaginary parts."""
    before, name = symmetric(c, name, order), "ap" if c.name[2] == "p" else name
    c.expect(name, c.value(name) if c.alpha == 0 and beta == 1 else term + beta * before)


@reference("rotg")
def _(c):
    a, b, _, _ = (c.dense(name) for name in ("sa", "sb", "sc", "ss"))
    r = np.copysign(np.hypot(a, b), a if abs(a) > abs(b) else b)
    for name, value in dict(sa=r, sb=b / r if abs(a) > abs(b) else r / a, sc=a / r, ss=b / r).items():
        c.expect(name, value)


@reference("rotmg")
def _(c):
    for name, value in dict(sd1=2.0, sd2=1.0, sx1=3.0, sy1=c.between(1, 3)).items():
        c.dense(name)
        y = c.assign(name, value)
    param, u = c.dense("sparam", 5), 1 + y * y / 18
    for name, value in dict(sd1=2 / u, sd2=1 / u, sx1=3 * u, sparam=[0, param[1], -y / 3, y / 6, param[4]]).items():
        c.expect(name, value)


@reference("rot", "rotm", "swap")
def _(c):
    x, y, h = c.vector("x", c.n), c.vector("y", c.n), [0, 1, 1, 0]
    if c.name.endswith("rotm"):
        h = c.assign("sparam", [-1, *c.dense("sparam", 5)[1:]])[1:]
    elif c.name.endswith("rot"):
        h = c.cos, -c.sin, c.sin, c.cos
    c.expect("x", h[0] * x + h[2] * y)
    c.expect("y", h[1] * x + h[3] * y)


reference("scal")(lambda c: c.expect("x", c.alpha * c.vector("x", c.n)))
reference("copy")(lambda c: c.expect("y", c.vector("x", c.n) + 0 * c.vector("y", c.n)))
reference("axpy")(lambda c: c.expect("y", c.alpha * c.vector("x", c.n) + c.vector("y", c.n)))
reference("had")(
    lambda c: c.expect("z", c.alpha * c.vector("x", c.n) * c.vector("y", c.n) + c.beta * c.vector("z", c.n))
)


@reference("dot", "dotu", "dotc")
def _(c):
    x, y, _ = c.vector("x", c.n), c.vector("y", c.n), c.dense("dot")
    c.expect("dot", np.vdot(x, y) if c.name.endswith("c") else x @ y)


@reference("nrm2", "asum", "sum")
def _(c):
    name = next(name for name in ("nrm2", "asum", "sum") if c.name.endswith(name))
    x, before = c.vector("x", c.n), c.dense(name)
    real = np.linalg.norm(x) if name == "nrm2" else np.sum(abs(x.real) + abs(x.imag))
    c.expect(name, x.sum() if name == "sum" else real + before - before.real)


@reference("amax", "amin", "max", "min")
def _(c):
    # Few values make ties, which the first wins.
    x = c.assign("x", np.round(8 * c.vector("x", c.n)))
    keys = abs(x.real) + abs(x.imag) if c.is_complex or c.name[2] == "a" else x
    name = "i" + c.name[-3:]
    c.place(name, 0, dtype=np.uint32)
    c.expect(name, np.argmax(keys) if name == "imax" else np.argmin(keys))


@reference("gemv", "gbmv")
def _(c):
    a = op(c.a_transpose, c.band(c.m, c.n, c.kl, c.ku) if c.name[2] == "b" else c.matrix("a", c.m, c.n))
    c.expect("y", c.alpha * a @ c.vector("x", a.shape[1]) + c.beta * c.vector("y", a.shape[0]))


@reference("hemv", "hbmv", "hpmv", "symv", "sbmv", "spmv")
def _(c):
    c.expect("y", c.alpha * symmetric(c, "a", c.n) @ c.vector("x", c.n) + c.beta * c.vector("y", c.n))


reference("trmv", "tbmv", "tpmv")(lambda c: c.expect("x", triangular(c, c.n) @ c.vector("x", c.n)))
reference("trsv", "tbsv", "tpsv")(lambda c: c.expect("x", np.linalg.solve(triangular(c, c.n), c.vector("x", c.n))))


@reference("ger", "geru", "gerc")
def _(c):
    x, y = c.vector("x", c.m), c.vector("y", c.n)
    c.expect("a", c.alpha * np.outer(x, y.conj() if c.name.endswith("c") else y) + c.matrix("a", c.m, c.n))


@reference("her", "hpr", "syr", "spr")
def _(c):
    x = c.vector("x", c.n)
    update(c, "a", c.n, c.alpha * np.outer(x, x.conj()))


@reference("her2", "hpr2", "syr2", "spr2")
def _(c):
    term = c.alpha * np.outer(c.vector("x", c.n), c.vector("y", c.n).conj())
    update(c, "a", c.n, term + term.conj().T)


@reference("gemm", "gemmWithTempBuffer")
def _(c):
    a = op(c.a_transpose, c.matrix("a", *stored(c.a_transpose, c.m, c.k)))
    b = op(c.b_transpose, c.matrix("b", *stored(c.b_transpose, c.k, c.n)))
    c.expect("c", c.alpha * a @ b + c.beta * c.matrix("c", c.m, c.n))


@reference("symm", "hemm")
def _(c):
    a, b = symmetric(c, "a", c.m if c.side == "Left" else c.n), c.matrix("b", c.m, c.n)
    c.expect("c", c.alpha * (a @ b if c.side == "Left" else b @ a) + c.beta * c.matrix("c", c.m, c.n))


@reference("syrk", "herk", "syr2k", "her2k")
def _(c):
    is_pair = c.name.endswith("2k")
    transpose = "No" if c.arguments["ab_transpose" if is_pair else "a_transpose"] == "No" else mirror(c)
    a = op(transpose, c.matrix("a", *stored(transpose, c.n, c.k)))
    b = op(transpose, c.matrix("b", *stored(transpose, c.n, c.k))) if is_pair else a
    term = c.alpha * a @ op(mirror(c), b)
    update(c, "c", c.n, term + op(mirror(c), term) if is_pair else term, c.beta)


@reference("trmm", "trsm")
def _(c):
    a, b = triangular(c, c.m if c.side == "Left" else c.n), c.matrix("b", c.m, c.n)
    a = np.linalg.inv(a) if c.name.endswith("sm") else a
    c.expect("b", c.alpha * (a @ b if c.side == "Left" else b @ a))


@reference("omatcopy")
def _(c):
    c.matrix("b", *stored(c.a_transpose, c.m, c.n))
    c.expect("b", c.alpha * op(c.a_transpose, c.matrix("a", c.m, c.n)))


def patch_places(c):
    """For each tap and position, its place in one channel of an image, or -1 in the padding."""

    def along(size, taps, padding, stride, dilation):
        positions = max(size + 2 * padding - (taps - 1) * dilation - 1, 0) // stride + 1
        at = np.add.outer(np.arange(taps) * dilation, np.arange(positions) * stride) - padding
        return np.where(at < size, at, -1)[:: -1 if c.kernel_mode == "Convolution" else 1]

    rows = along(c.height, c.kernel_h, c.pad_h, c.stride_h, c.dilation_h)[:, None, :, None]
    columns = along(c.width, c.kernel_w, c.pad_w, c.stride_w, c.dilation_w)[None, :, None, :]
    return np.where((rows < 0) | (columns < 0), -1, rows * c.width + columns).reshape(c.kernel_h * c.kernel_w, -1)


@reference("im2col", "col2im")
def _(c):
    places = patch_places(c)
    image, patches = c.dense("im", c.channels, c.height * c.width), c.dense("col", c.channels, *places.shape)
    if c.name.endswith("col"):
        return c.expect("col", image[:, places] * (places >= 0))
    np.add.at(image, (slice(None), places), patches * (places >= 0))
    c.expect("im", image)


@reference("convgemm")
def _(c):
    places = patch_places(c)
    patches = c.dense("im", c.batch_count, c.channels, c.height * c.width)[..., places] * (places >= 0)
    filters = c.dense("kernel", c.num_kernels, c.channels, len(places))
    c.dense("result", c.batch_count, c.num_kernels, places.shape[1])
    c.expect("result", np.einsum("fct,bctp->bfp", filters, patches))


def members(c, name, places):
    """A batch. If its offsets are listed, they are evenly spaced only now and then."""
    stride = places.max() + c.between(1, 3)
    starts = np.arange(c.batch_count) * stride
    if "Strided" in c.name:
        c.arguments[f"{name}_stride"] = stride
    else:
        starts = c.arguments[f"{name}_offsets"] = 2 + (c.random.permutation(starts) if c.between(0, 2) == 0 else starts)
    return c.place(name, np.add.outer(starts, places))


def factors(c, name):
    if "Strided" in c.name:
        return c.arguments[name]
    values = c.arguments[name + "s"] = np.resize(c.numbers(c.between(1, 2)), c.batch_count)
    return values[:, None, None]


@reference("axpyBatched")
def _(c):
    x, y = (members(c, name, c.vector_places(name, c.n)[None]) for name in "xy")
    c.expect("y", factors(c, "alpha") * x + y)


@reference("gemmBatched", "gemmStridedBatched")
def _(c):
    a = op(c.a_transpose, members(c, "a", c.matrix_places("a", *stored(c.a_transpose, c.m, c.k))))
    b = op(c.b_transpose, members(c, "b", c.matrix_places("b", *stored(c.b_transpose, c.k, c.n))))
    before = members(c, "c", c.matrix_places("c", c.m, c.n))
    c.expect("c", factors(c, "alpha") * (a @ b) + factors(c, "beta") * before)
