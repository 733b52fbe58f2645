//! After warming, no shape or layout compiles.

use fastrand::Rng;
use kilnblas::{
    Activation, Context, ElementType, Gemm, GemmCl, Matrix, Result, Side, Triangle, Vector,
};
use ndarray::Array2;

use crate::jobs::{summary, tree};
use crate::support::Sandbox;

/// Enough for any operand below.
const ELEMENTS: usize = 1 << 21;

/// An offset and strides: either order, padded or stepped, aligned or not.
fn layout(rng: &mut Rng, [rows, columns]: [usize; 2]) -> (usize, [isize; 2]) {
    let (offset, padding) = (rng.usize(..2) * rng.usize(..9), rng.usize(..2) * rng.usize(..9));
    let step = 1 + usize::from(rng.u8(..6) == 0);
    let strides = match rng.bool() {
        true => [columns * step + padding, step],
        false => [step, rows * step + padding],
    };
    (offset, strides.map(|stride| stride as isize))
}

fn call_everything(ctx: &Context, rng: &mut Rng) -> Result<()> {
    let input = Vector::<f32>::zeros(ctx, [ELEMENTS])?;
    let mut output = Vector::<f32>::zeros(ctx, [ELEMENTS])?;
    for round in 0..300 {
        let mut sizes = [(); 3].map(|()| (1 << rng.u32(..9)) + rng.usize(..2) * rng.usize(..40));
        if round % 10 == 0 {
            sizes = [rng.usize(1..20), rng.usize(1..20), rng.usize(2000..30000)];
            rng.shuffle(&mut sizes);
        }
        let [m, n, k] = sizes;
        let mut matrix = |shape| {
            let (offset, strides) = layout(rng, shape);
            input.strided(offset, shape, strides)
        };
        let (a, b, like_c) = (matrix([m, k])?, matrix([k, n])?, matrix([m, n])?);
        let square = (m < 300).then(|| matrix([m, m])).transpose()?;
        let (offset, strides) = layout(rng, [m, n]);
        let mut c = output.strided_mut(offset, [m, n], strides)?;
        let beta = f32::from(rng.u8(..3));

        ctx.gemm(1.0, a, b, beta, &mut c)?;
        ctx.gemv(1.0, a, b.column(0)?, beta, c.view_mut().column(0)?)?;
        Gemm::new(a, b).bias(b.row(0)?).activation(Activation::Relu).run(ctx, &mut c)?;
        ctx.axpy(2.0, like_c, &mut c)?;
        ctx.dot(a.row(0)?, b.column(0)?)?;
        ctx.ger(1.0, a.column(0)?, b.row(0)?, &mut c)?;
        ctx.row_sums(a, c.view_mut().column(0)?)?;
        if let Some(square) = square {
            let half = if rng.bool() { Triangle::Lower } else { Triangle::Upper };
            let (symmetric, triangular) = (square.symmetric(half)?, square.triangular(half)?);
            ctx.symv(1.0, symmetric, a.column(0)?, beta, c.view_mut().column(0)?)?;
            ctx.trsv(triangular.unit_diagonal(), c.view_mut().column(0)?)?;
            ctx.symm(Side::Left, 1.0, symmetric, like_c, beta, &mut c)?;
            ctx.trsm(Side::Left, 1.0, triangular.unit_diagonal(), &mut c)?;
            ctx.syrk(
                1.0,
                a,
                beta,
                output.strided_mut(0, [m, m], [m as isize, 1])?.symmetric(half)?,
            )?;
        }
        if round % 5 == 0 {
            let mut factor = Matrix::<f32>::zeros(ctx, [k, n])?;
            ctx.qr(factor.view_mut().t())?.q()?;
            ctx.lu_unchecked(&mut factor)?.l()?;
            let mut square = factor.view_mut().block(..k.min(n), ..k.min(n))?;
            ctx.cholesky_unchecked(&mut square, Triangle::Upper)?.inverse()?;
            ctx.lu_unchecked(&mut square)?.rcond()?;
            assert!(ctx.least_squares(factor, b).is_err());
        }
        Array2::<f32>::zeros([m, k]).gemm_cl_on(ctx, &Array2::zeros([n, k]).t())?;
    }
    ctx.finish()
}

#[test]
fn a_read_only_copy_of_a_warmed_directory_serves_every_shape() {
    let sandbox = Sandbox::new(|job| {
        let ctx = Context::new().unwrap();
        if job == "warm" {
            let mut fractions = Vec::new();
            ctx.warm(&["all"], &[ElementType::F32], |done| fractions.push(done.fraction)).unwrap();
            assert!(fractions.is_sorted() && fractions.ends_with(&[1.0]), "{fractions:?}");
        } else {
            call_everything(&ctx, &mut Rng::with_seed(1)).unwrap();
        }
        summary(&ctx)
    });
    let report = sandbox.job("warm").checked();
    assert_eq!(report.count("written"), sandbox.names().len() as u64);
    let copy = sandbox.path("elsewhere");
    for path in tree(&sandbox.cache()).iter().filter(|path| path.is_file()) {
        let to = copy.join(path.strip_prefix(sandbox.cache()).unwrap());
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::copy(path, to).unwrap();
    }
    sandbox.disk().clear().unwrap();
    let job = sandbox.job("use").own_driver_cache().env("KILNBLAS_DISK_CACHE", "read-only");
    job.env("KILNBLAS_CACHE_DIR", copy).builds_nothing();
}
