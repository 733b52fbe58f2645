//! Level 2 over every storage and option, at sizes across the edges of tiles and blocks.

use kilnblas::{Complex32, Complex64, Context, Triangle, View};

use crate::case::{Array, Draw, Role, Strided, blas, name, real};
use crate::reference::Number;
use crate::{in_four_precisions, sized};

in_four_precisions!(gbmv, symv, trmv_and_trsv, ger, syr_and_syr2);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    Full,
    Packed,
    /// With this many diagonals beside the main one.
    Band(usize),
}

#[derive(Clone, Copy, Debug)]
struct Half {
    n: usize,
    triangle: Triangle,
    storage: Storage,
}

/// Calls `check` with each size, storage and triangle.
fn for_each_half<T: Number>(context: &Context, mut check: impl FnMut(&mut Draw<T>, Half)) {
    // One tile of a GPU is 2048 bytes wide.
    let few = [0, 1, 35, (2048 / size_of::<T>()).min(256) + 3];
    let sizes: &[usize] = sized(&few, &[0, 1, 2, 5, 16, 33, 97, 130, 256, 259, 513, 1060]);
    let mut draw = Draw::new(context);
    for &n in sizes {
        let bands = [0, 2, n / 4, n * 3 / 5, n + 1].map(Storage::Band);
        let storages = [&[Storage::Full, Storage::Full, Storage::Packed], &bands[..]].concat();
        for (index, storage) in storages.into_iter().enumerate() {
            for triangle in [Triangle::Lower, Triangle::Upper] {
                // Contiguous packed storage comes nearest to being mistaken for full storage.
                let essential = storage == Storage::Packed && triangle == Triangle::Lower;
                draw.tidy = index == 0 || essential || draw.rng.u8(..4) == 0;
                // The simulator has time for only a sample of the larger cases.
                let sampled = draw.rng.usize(..sized(if n > 100 { 16 } else { 3 }, 1)) == 0;
                if n < 10 || essential || sampled {
                    check(&mut draw, Half { n, triangle, storage });
                }
            }
        }
    }
}

/// A column-major array whose element (i, j) is `value(i, j)` if that is given, and its leading
/// dimension.
fn columns<T: Number>(
    draw: &mut Draw<T>,
    [rows, count]: [usize; 2],
    role: Role,
    mut value: impl FnMut(&mut Draw<T>, usize, usize) -> Option<T>,
) -> (Array<T>, i32) {
    let lead = if draw.tidy { rows.max(1).next_multiple_of(4) } else { rows + draw.pick(&[1, 2]) };
    let mut element = |at: usize| {
        let (i, j) = (at % lead, at / lead);
        (i < rows && j < count).then(|| value(draw, i, j)).flatten().unwrap_or(role.filler())
    };
    let host = (0..lead * count + 1).map(&mut element).collect();
    (draw.array(host, role), lead as i32)
}

/// A stored triangle.
struct Stored<T> {
    half: Half,
    array: Array<T>,
    lead: i32,
}

impl<T: Number> Stored<T> {
    fn new(draw: &mut Draw<T>, half: Half, role: Role, diagonal: fn(&mut Draw<T>) -> T) -> Self {
        let Half { n, triangle, storage } = half;
        let value = |draw: &mut Draw<T>, i: usize, j: usize| match i == j {
            true => Some(diagonal(draw)),
            false => ((i > j) == (triangle == Triangle::Lower)).then(|| draw.number()),
        };
        let (array, lead) = match storage {
            Storage::Full => columns(draw, [n, n], role, value),
            Storage::Band(k) => columns(draw, [k + 1, n], role, |draw, row, j| {
                let i = (row + j).checked_sub(if triangle == Triangle::Upper { k } else { 0 })?;
                value(draw, i, j).filter(|_| i < n)
            }),
            Storage::Packed => {
                let mut host: Vec<T> =
                    (0..n * n).filter_map(|at| value(draw, at % n, at / n)).collect();
                host.push(role.filler());
                (draw.array(host, role), 0)
            }
        };
        Self { half, array, lead }
    }

    fn uplo(&self) -> u8 {
        if self.half.triangle == Triangle::Lower { b'L' } else { b'U' }
    }

    fn matrix(&self, rows: usize) -> View<'_, T, 2> {
        self.array.view(0, [rows, self.half.n], [1, self.lead as isize])
    }

    fn packed(&self) -> View<'_, T, 1> {
        self.array.view(0, [self.half.n * (self.half.n + 1) / 2], [1])
    }
}

/// Applies BLAS's `trans` to any structured view.
macro_rules! op {
    ($trans:expr, $view:expr) => {
        match $trans {
            b'N' => $view,
            b'T' => $view.t(),
            _ => $view.t().conj(),
        }
    };
}

/// x, y, alpha and beta of a product, with NaN in whatever their values keep from being read.
fn product_operands<T: Number>(
    draw: &mut Draw<T>,
    a: &mut Array<T>,
    [m, n]: [usize; 2],
) -> (Strided<T>, Strided<T>, T, T) {
    let (mut x, mut y) = (draw.vector(n, Role::Input), draw.vector(m, Role::Output));
    let (alpha, beta) = (draw.factor(), draw.factor());
    if alpha.is_zero() {
        a.poison();
        x.array.poison();
    }
    if beta.is_zero() {
        y.array.poison();
    }
    (x, y, alpha, beta)
}

pub fn gbmv<T: Number>(context: &Context) {
    let shapes: &[[usize; 4]] = sized(
        &[[0, 0, 0, 0], [1, 1, 0, 0], [9, 4, 1, 2], [4, 9, 5, 0], [140, 150, 3, 130]],
        &[
            [0, 0, 0, 0],
            [1, 1, 0, 0],
            [9, 4, 1, 2],
            [4, 9, 5, 0],
            [3, 3, 7, 7],
            [700, 700, 0, 1],
            [300, 1100, 9, 20],
            [1100, 300, 150, 33],
            [40, 2500, 39, 2400],
            [1500, 1490, 100, 600],
        ],
    );
    let mut draw = Draw::<T>::new(context);
    for &[m, n, below, above] in shapes {
        for trans in *b"NTC" {
            draw.tidy = draw.rng.bool();
            let stored = [below + above + 1, n];
            let (mut a, lead) = columns(&mut draw, stored, Role::Input, |draw, row, j| {
                (row + j).checked_sub(above).filter(|&i| i < m).map(|_| draw.number())
            });
            let shape = if trans == b'N' { [m, n] } else { [n, m] };
            let (x, mut y, alpha, beta) = product_operands(&mut draw, &mut a, shape);
            let band = a.view(0, stored, [1, lead as isize]).banded(m, below, above).unwrap();
            context.gbmv(alpha, op!(trans, band), x.view(), beta, y.view_mut()).unwrap();
            let ([m, n, kl, ku], incy) =
                ([m, n, below, above].map(|size| size as i32), y.increment);
            let () = blas!(name::<T>("gbmv", "gbmv"); &trans, &m, &n, &kl, &ku, &alpha, &a.host[..],
                &lead, x.host(), &x.increment, &beta, y.host_mut(), &incy);
            y.check(&format!("{}gbmv {} {m}x{n}, {kl} and {ku}", T::PREFIX, trans as char));
        }
    }
}

pub fn symv<T: Number>(context: &Context) {
    for_each_half::<T>(context, |draw, half| {
        // The diagonal has imaginary parts, which must be ignored.
        let mut a = Stored::new(draw, half, Role::Input, Draw::number);
        let (x, mut y, alpha, beta) = product_operands(draw, &mut a.array, [half.n; 2]);
        let (uplo, n, incx, incy) = (a.uplo(), half.n as i32, x.increment, y.increment);
        // A Hermitian matrix is its own conjugate transpose.
        let (trans, host) = (draw.pick(b"NC"), &a.array.host[..]);
        let () = match half.storage {
            Storage::Full => {
                let view = a.matrix(half.n).hermitian(half.triangle).unwrap();
                context.symv(alpha, op!(trans, view), x.view(), beta, y.view_mut()).unwrap();
                blas!(name::<T>("symv", "hemv"); &uplo, &n, &alpha, host, &a.lead, x.host(), &incx,
                    &beta, y.host_mut(), &incy)
            }
            Storage::Band(k) => {
                let view = a.matrix(k + 1).hermitian_banded(half.triangle).unwrap();
                context.symv(alpha, op!(trans, view), x.view(), beta, y.view_mut()).unwrap();
                blas!(name::<T>("sbmv", "hbmv"); &uplo, &n, &(k as i32), &alpha, host, &a.lead,
                    x.host(), &incx, &beta, y.host_mut(), &incy)
            }
            Storage::Packed => {
                let view = a.packed().hermitian_packed(half.triangle).unwrap();
                context.symv(alpha, op!(trans, view), x.view(), beta, y.view_mut()).unwrap();
                blas!(name::<T>("spmv", "hpmv"); &uplo, &n, &alpha, host, x.host(), &incx, &beta,
                    y.host_mut(), &incy)
            }
        };
        y.check(&format!("{}symv {} {half:?}, {alpha:?}, {beta:?}", T::PREFIX, trans as char));
    });
}

/// A diagonal element by which division is exact.
fn power_of_two<T: Number>(draw: &mut Draw<T>) -> T {
    let imaginary = if T::TYPE.is_complex() { Complex64::new(0.0, 2.0) } else { 4.0.into() };
    T::from_wide(draw.pick(&[1.0.into(), (-2.0).into(), imaginary]))
}

/// The solve undoes the product, so that its every step is exact too.
pub fn trmv_and_trsv<T: Number>(context: &Context) {
    for_each_half::<T>(context, |draw, half| {
        let options = [b'N', b'T', b'C'].map(|trans| [(trans, b'N'), (trans, b'U')]).concat();
        let some = [draw.pick(&options[..2]), draw.pick(&options[2..])];
        for &(trans, diag) in sized(&some[..], if half.n > 130 { &some[..] } else { &options[..] })
        {
            let diagonal =
                if diag == b'U' { |_: &mut Draw<T>| real(f64::NAN) } else { power_of_two };
            let a = Stored::new(draw, half, Role::Input, diagonal);
            let mut x = draw.vector(half.n, Role::Output);
            for stem in ["mv", "sv"] {
                triangular(context, stem, &a, [trans, diag], &mut x);
                x.check(&format!(
                    "{}tr{stem} {} {} {half:?}",
                    T::PREFIX,
                    trans as char,
                    diag as char
                ));
            }
        }
    });
}

fn triangular<T: Number>(
    context: &Context,
    stem: &str,
    a: &Stored<T>,
    [trans, diag]: [u8; 2],
    x: &mut Strided<T>,
) {
    let (uplo, n, incx, host) = (a.uplo(), a.half.n as i32, x.increment, &a.array.host[..]);
    macro_rules! ours {
        ($view:expr) => {{
            let view = op!(trans, $view.unwrap());
            let view = if diag == b'U' { view.unit_diagonal() } else { view };
            let run = if stem == "mv" { Context::trmv } else { Context::trsv };
            run(context, view, x.view_mut()).unwrap();
        }};
    }
    let routine = |storage: &str| format!("{}{storage}{stem}", T::PREFIX);
    match a.half.storage {
        Storage::Full => {
            ours!(a.matrix(a.half.n).triangular(a.half.triangle));
            blas!(routine("tr"); &uplo, &trans, &diag, &n, host, &a.lead, x.host_mut(), &incx)
        }
        Storage::Band(k) => {
            ours!(a.matrix(k + 1).triangular_banded(a.half.triangle));
            blas!(routine("tb"); &uplo, &trans, &diag, &n, &(k as i32), host, &a.lead, x.host_mut(), &incx)
        }
        Storage::Packed => {
            ours!(a.packed().triangular_packed(a.half.triangle));
            blas!(routine("tp"); &uplo, &trans, &diag, &n, host, x.host_mut(), &incx)
        }
    }
}

pub fn ger<T: Number>(context: &Context) {
    let shapes: &[[usize; 2]] = sized(
        &[[0, 3], [1, 1], [5, 1], [1, 7], [67, 9]],
        &[[0, 3], [3, 0], [1, 1], [5, 1], [1, 7], [33, 31], [67, 300], [4100, 9], [17_000, 3]],
    );
    let mut draw = Draw::<T>::new(context);
    for &[m, n] in shapes {
        for round in 0..4 {
            draw.tidy = round == 0;
            let (mut a, lead) =
                columns(&mut draw, [m, n], Role::Output, |draw, _, _| Some(draw.number()));
            let (x, y) = (draw.vector(m, Role::Input), draw.vector(n, Role::Input));
            let (alpha, stem) = (draw.factor(), draw.pick(&["geru", "gerc"]));
            let right = if stem == "gerc" { y.view().conj() } else { y.view() };
            let view = a.view_mut(0, [m, n], [1, lead as isize]);
            match round % 2 {
                0 => context.ger(alpha, x.view(), right, view).unwrap(),
                _ => context.ger(alpha, right, x.view(), view.t()).unwrap(),
            }
            let () = blas!(name::<T>("ger", stem); &(m as i32), &(n as i32), &alpha, x.host(),
                &x.increment, y.host(), &y.increment, &mut a.host[..], &lead);
            a.check(&format!("{}{stem} {m}x{n}", T::PREFIX));
        }
    }
}

pub fn syr_and_syr2<T: Number<Real: Number>>(context: &Context) {
    for_each_half::<T>(context, |draw, half| {
        if matches!(half.storage, Storage::Band(_)) {
            return;
        }
        let Half { n: order, triangle, .. } = half;
        for rank in [1, 2] {
            let mut a = Stored::new(draw, half, Role::Output, Draw::number);
            let (x, y) = (draw.vector(order, Role::Input), draw.vector(order, Role::Input));
            let (uplo, n, incx, incy, lead) =
                (a.uplo(), order as i32, x.increment, y.increment, a.lead);
            let (alpha, transposes) = (draw.factor(), draw.rng.bool());
            let real_alpha = real::<T::Real>(alpha.to_wide().re);
            macro_rules! ours {
                ($view:expr) => {{
                    let (view, mut x, mut y) = ($view.unwrap(), x.view(), y.view());
                    // Aᵀ takes the conjugate update, in which x and y change places.
                    if transposes {
                        (x, y) = (if rank == 1 { x } else { y }.conj(), x.conj());
                    }
                    let view = if transposes { view.t() } else { view };
                    match rank {
                        1 => context.syr(real(alpha.to_wide().re), x, view).unwrap(),
                        _ => context.syr2(alpha, x, y, view).unwrap(),
                    }
                }};
            }
            match half.storage {
                Storage::Full => {
                    ours!(a.array.view_mut(0, [order; 2], [1, lead as isize]).hermitian(triangle))
                }
                _ => ours!(
                    a.array.view_mut(0, [order * (order + 1) / 2], [1]).hermitian_packed(triangle)
                ),
            }
            let (host, x, y) = (&mut a.array.host[..], x.host(), y.host());
            let () = match (half.storage, rank) {
                (Storage::Full, 1) => {
                    blas!(name::<T>("syr", "her"); &uplo, &n, &real_alpha, x, &incx, host, &lead)
                }
                (Storage::Full, _) => {
                    blas!(name::<T>("syr2", "her2"); &uplo, &n, &alpha, x, &incx, y, &incy, host, &lead)
                }
                (_, 1) => blas!(name::<T>("spr", "hpr"); &uplo, &n, &real_alpha, x, &incx, host),
                _ => blas!(name::<T>("spr2", "hpr2"); &uplo, &n, &alpha, x, &incx, y, &incy, host),
            };
            a.array.check(&format!("{} rank {rank} update, {half:?}, {transposes}", T::TYPE));
        }
    });
}

/// BLAS has these only in level 3.
#[test]
fn complex_symmetric_matrices() {
    let context = &crate::CONTEXT;
    let mut draw = Draw::<Complex32>::new(context);
    let orders = [5, sized(20, 300)].into_iter();
    for (order, triangle) in orders.flat_map(|n| [(n, Triangle::Lower), (n, Triangle::Upper)]) {
        draw.tidy = true;
        let half = Half { n: order, triangle, storage: Storage::Full };
        let mut a = Stored::new(&mut draw, half, Role::Output, Draw::number);
        let (x, mut y) = (draw.vector(order, Role::Input), draw.vector(order, Role::Output));
        let (alpha, one) = (Complex32::new(2.0, -1.0), Complex32::ONE);
        let (uplo, n, lead) = (a.uplo(), order as i32, a.lead);

        let mut view =
            a.array.view_mut(0, [order; 2], [1, lead as isize]).symmetric(triangle).unwrap();
        context.syr(alpha, x.view(), view.view_mut()).unwrap();
        context.syr2(alpha, x.view(), y.view(), view.view_mut()).unwrap();
        context.symv(alpha, view.view(), x.view(), one, y.view_mut()).unwrap();
        let host = &mut a.array.host[..];
        let () =
            blas!("csyrk"; &uplo, &b'N', &n, &1, &alpha, x.host(), &n, &one, &mut *host, &lead);
        let () = blas!("csyr2k"; &uplo, &b'N', &n, &1, &alpha, x.host(), &n, y.host(), &n, &one, &mut *host, &lead);
        let () = blas!("csymm"; &b'L', &uplo, &n, &1, &alpha, &*host, &lead, x.host(), &n, &one, y.host_mut(), &n);
        a.array.check("complex syr and syr2");
        y.check("complex symv");
    }
}

#[test]
fn any_scratch_limit_serves() {
    for &limit in sized(&[0][..], &[0, 6000]) {
        let context = Context::builder().scratch_limit(limit).build().unwrap();
        symv::<f32>(&context);
        trmv_and_trsv::<f32>(&context);
        crate::conformance_extras::sums::<f32>(&context);
    }
}
