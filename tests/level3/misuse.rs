//! Bad arguments are refused by name, and leave the output as it was.

use kilnblas::Triangle::Lower;
use kilnblas::{Complex32, Context, Matrix, Result, Side};

use crate::{CONTEXT, device};

const ONE: Complex32 = Complex32::ONE;

fn ones(context: &Context, shape: [usize; 2]) -> Matrix<Complex32> {
    Matrix::from_slice(context, shape, &vec![ONE; shape[0] * shape[1]]).unwrap()
}

/// Runs `misuse` on a 3x3 output.
#[track_caller]
fn refused(name: &str, words: &str, misuse: impl FnOnce(&mut Matrix<Complex32>) -> Result<()>) {
    let mut c = ones(&CONTEXT, [3, 3]);
    device::refused(misuse(&mut c), name, words);
    assert_eq!(c.to_vec().unwrap(), [ONE; 9]);
}

#[test]
fn shapes_that_do_not_fit() -> Result<()> {
    let ctx = &*CONTEXT;
    let [small, tall, square] = [[2, 2], [3, 2], [3, 3]].map(|shape| ones(ctx, shape));
    let triangle = small.view().triangular(Lower)?;
    let symmetric = square.view().symmetric(Lower)?;
    refused("b", "needs 2 rows, but it is 3x3", |b| ctx.trsm(Side::Left, ONE, triangle, b));
    refused("b", "needs 2 columns", |b| ctx.trmm(Side::Right, Complex32::ZERO, triangle, b));
    refused("b", "it is 3x2", |c| ctx.symm(Side::Right, ONE, symmetric, &tall, ONE, c));
    refused("c", "the product is 3x2", |c| ctx.symm(Side::Left, ONE, symmetric, &tall, ONE, c));
    refused("a", "needs 3 rows", |c| ctx.syrk(ONE, &small, ONE, c.view_mut().symmetric(Lower)?));
    refused("b", "it is 3x3, but a is 3x2", |c| {
        ctx.syr2k(ONE, &tall, &square, ONE, c.view_mut().hermitian(Lower)?)
    });
    refused("b", "needs 2 rows", |c| {
        ctx.gemmt(ONE, &tall, &square, ONE, c.view_mut().triangular(Lower)?)
    });
    Ok(())
}

#[test]
fn hermitian_updates_need_real_scalars() -> Result<()> {
    let (ctx, a, i) = (&*CONTEXT, ones(&CONTEXT, [3, 3]), Complex32::I);
    refused("alpha", "real", |c| ctx.syrk(i, &a, ONE, c.view_mut().hermitian(Lower)?));
    refused("beta", "real", |c| ctx.syrk(ONE, &a, i, c.view_mut().hermitian(Lower)?));
    refused("beta", "real", |c| ctx.syr2k(i, &a, &a, i, c.view_mut().hermitian(Lower)?));
    Ok(())
}

#[test]
fn arrays_of_another_context() -> Result<()> {
    let (ctx, own) = (&*CONTEXT, ones(&CONTEXT, [3, 3]));
    let foreign = ones(&Context::new()?, [3, 3]);
    let (triangle, symmetric) = (foreign.view().triangular(Lower)?, own.view().symmetric(Lower)?);
    refused("a", "another context", |b| ctx.trsm(Side::Left, ONE, triangle, b));
    refused("b", "another context", |c| ctx.symm(Side::Left, ONE, symmetric, &foreign, ONE, c));
    refused("b", "another context", |c| {
        ctx.syr2k(ONE, &own, &foreign, ONE, c.view_mut().symmetric(Lower)?)
    });
    Ok(())
}
