//! Bad arguments are named, and leave the outputs as they were.

use kilnblas::{Complex32, Context, DeviceArray, Matrix, Triangle, Vector};

use crate::CONTEXT;
use crate::device::refused;

#[test]
fn shapes_that_do_not_fit() {
    let ctx = &*CONTEXT;
    let (two, empty) =
        (Vector::<f32>::zeros(ctx, [2]).unwrap(), Vector::<f32>::zeros(ctx, [0]).unwrap());
    let mut three = Vector::from_slice(ctx, [3], &[1.0; 3]).unwrap();
    let mut a = Matrix::from_slice(ctx, [2, 2], &[1.0; 4]).unwrap();
    let wide = Matrix::<f32>::zeros(ctx, [2, 3]).unwrap();
    let lower = Triangle::Lower;

    refused(ctx.axpy(1.0, &two, &mut three), "y", "[3], but x's is [2]");
    refused(ctx.dot(&two, &three), "y", "[3], but x's is [2]");
    refused(ctx.add(1.0, &wide, 1.0, &wide, &mut a), "c", "[2, 2], but a's is [2, 3]");
    refused(ctx.row_sums(&wide, &mut three), "sums", "needs 2 elements, not 3");
    refused(ctx.max(&empty), "x", "[0]");
    let (x, y) = a.view_mut().split_at(0, 1).unwrap();
    refused(ctx.rotm(x.row(0).unwrap(), y.row(0).unwrap(), &three), "param", "5 elements, not 3");
    refused(ctx.trsv(a.view().triangular(lower).unwrap(), &mut three), "x", "a is 2x2");
    refused(ctx.symv(1.0, a.view().symmetric(lower).unwrap(), &two, 0.0, &mut three), "y", "not 3");
    refused(
        ctx.gbmv(1.0, a.view().banded(usize::MAX, 1, 0).unwrap(), &two, 0.0, &mut three),
        "y",
        "not 3",
    );
    refused(ctx.ger(1.0, &two, &three, &mut a), "y", "not 3");
    refused(ctx.syr2(1.0, &three, &two, a.view_mut().symmetric(lower).unwrap()), "x", "not 3");
    assert_eq!((three.to_vec().unwrap(), a.to_vec().unwrap()), (vec![1.0; 3], vec![1.0; 4]));

    refused(wide.view().symmetric(lower), "view", "2x3, not square");
    refused(two.view().triangular_packed(lower), "view", "such as 1 or 3");
    refused(wide.view().banded(3, usize::MAX, 2), "view", "it has 2 rows");
    refused(wide.view().block(..0, ..).unwrap().symmetric_banded(lower), "view", "it has 0 rows");
}

#[test]
fn a_hermitian_update_needs_a_real_alpha() {
    let x = Vector::<Complex32>::zeros(&CONTEXT, [1]).unwrap();
    let mut a = Matrix::zeros(&CONTEXT, [1, 1]).unwrap();
    let view = a.view_mut().hermitian(Triangle::Upper).unwrap();
    refused(CONTEXT.syr(Complex32::I, &x, view), "alpha", "real");
}

#[test]
fn arrays_of_another_context() {
    let other = Context::new().unwrap();
    let foreign = DeviceArray::<f32, 0>::zeros(&other, []).unwrap();
    let mut x = Vector::<f32>::zeros(&CONTEXT, [1]).unwrap();
    let a = foreign.view().broadcast([1, 1]).unwrap().triangular(Triangle::Lower).unwrap();
    refused(CONTEXT.scal(&foreign, &mut x), "alpha", "another context");
    refused(CONTEXT.trmv(a, &mut x), "a", "another context");
    refused(other.nrm2(&x), "x", "another context");
}
