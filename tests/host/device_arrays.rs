//! What an ndarray user reaches for first, beside ndarray's own.

use kilnblas::{
    Activation, Complex32, Context, DeviceArray, Gemm, GemmCl, Matrix, Result, Vector, f16,
};
use ndarray::{Array, Array1, Array2, Array4, Axis, Dim, Dimension, array, s};

fn counting<const N: usize>(shape: [usize; N]) -> Array<f32, Dim<[usize; N]>>
where
    Dim<[usize; N]>: Dimension,
{
    let values =
        Array1::from_iter((0..shape.iter().product()).map(|at: usize| (at * 7 % 11) as f32 - 5.0));
    values.into_shape_with_order(&shape[..]).unwrap().into_dimensionality().unwrap()
}

#[test]
fn arrays_are_made_cloned_and_filled() -> Result<()> {
    let ctx = Context::shared()?;
    let mut identity = Matrix::<f32>::eye(ctx, 5)?;
    let copy = identity.try_clone()?;
    identity.view_mut().column(1)?.fill(2.5)?;
    let mut right = Array2::eye(5);
    assert_eq!(copy.to_ndarray()?, right);
    right.column_mut(1).fill(2.5);
    assert_eq!(identity.t().to_array()?.to_ndarray()?, right.t());
    assert_eq!(Matrix::<f32>::eye(ctx, 0)?.try_clone()?.shape(), [0, 0]);
    assert_eq!(Matrix::<Complex32>::eye(ctx, 2)?.to_ndarray()?, Array2::eye(2));

    let mut many_axes = DeviceArray::<f16, 5>::zeros(ctx, [2, 1, 2, 1, 3])?;
    many_axes.fill(f16::MIN_POSITIVE_SUBNORMAL)?;
    assert_eq!(many_axes.to_vec()?, [f16::MIN_POSITIVE_SUBNORMAL; 12]);
    let mut integers = Vector::zeros(ctx, [3])?;
    integers.fill(i32::MAX)?;
    assert_eq!(integers.try_clone()?.to_vec()?, [i32::MAX; 3]);
    Ok(())
}

#[test]
fn views_are_reshaped_and_permuted_or_say_to_copy() -> Result<()> {
    let host = counting([2, 3, 4, 5]);
    let array = DeviceArray::from_ndarray(Context::shared()?, &host.view().reversed_axes())?;
    let view = array.permuted_axes([3, 2, 1, 0])?;
    assert_eq!(view.to_ndarray()?, host);
    assert_eq!(
        view.batch(1)?.t().to_ndarray()?,
        host.slice(s![1, .., .., ..]).permuted_axes([0, 2, 1])
    );
    assert_eq!(
        view.reshape([2, 3, 2, 2, 5])?.to_ndarray()?,
        host.to_shape((2, 3, 2, 2, 5)).unwrap()
    );
    assert!(view.reshape([6, 20]).unwrap_err().to_string().contains("copy it"));
    assert_eq!(view.to_array()?.reshape([6, 20])?.to_ndarray()?, host.to_shape((6, 20)).unwrap());
    assert!(array.reshape([7, 20]).unwrap_err().to_string().contains("140 elements"));
    assert!(array.permuted_axes([0, 1, 1, 3]).unwrap_err().to_string().contains("once"));
    Ok(())
}

#[test]
fn arrays_print_as_ndarrays_do() -> Result<()> {
    fn check<const N: usize>(shape: [usize; N]) -> Result<()>
    where
        Dim<[usize; N]>: Dimension,
    {
        let host = counting(shape);
        let array = DeviceArray::from_ndarray(Context::shared()?, &host)?;
        assert_eq!(format!("{array} {array:6.2} {array:#}"), format!("{host} {host:6.2} {host:#}"));
        Ok(())
    }
    check([])?;
    [0, 3, 499, 500, 2000].into_iter().try_for_each(|length| check([length]))?;
    [[0, 4], [22, 22], [12, 42], [13, 39], [600, 1], [2, 700]].into_iter().try_for_each(check)?;
    check([7, 13, 30])?;
    check([14, 2, 3, 15])?;

    let one = Vector::from_slice(Context::shared()?, [1], &[4.0_f32])?;
    let vast = one.broadcast([1 << 30, 1 << 30])?;
    assert!(vast.to_string().starts_with("[[4, 4, 4, 4, 4, ..., 4,"));
    assert!(format!("{vast:#}").contains("do not fit in host memory"));
    Ok(())
}

#[test]
fn products_take_two_batch_axes_with_any_strides() -> Result<()> {
    let ctx = Context::shared()?;
    let bias = Vector::from_slice(ctx, [4], &[1.0_f32, -2.0, 3.0, -4.0])?;
    for [batch, heads] in [[2, 3], [3, 2], [1, 4], [0, 2], [2, 0]] {
        for (order, shared) in
            [([0, 1, 2, 3], [batch, heads]), ([0, 2, 1, 3], [1, heads]), ([1, 0, 3, 2], [batch, 1])]
        {
            let stored = |shape: [usize; 4]| {
                DeviceArray::from_ndarray(ctx, &counting(order.map(|axis| shape[axis])))
            };
            let (a, b) = (stored([batch, heads, 5, 6])?, stored([shared[0], shared[1], 6, 4])?);
            let (a, b) = (a.permuted_axes(order)?, b.permuted_axes(order)?);
            let mut c = stored([batch, heads, 5, 4])?;
            let mut c = c.view_mut().permuted_axes(order)?;
            let (x, y, old) = (a.to_ndarray()?, b.to_ndarray()?, c.view().to_ndarray()?);
            Gemm::new(a, b).beta(2.0).bias(&bias).activation(Activation::Relu).run(ctx, &mut c)?;
            let right = Array4::from_shape_fn(old.dim(), |(n, h, i, j)| {
                let column = y.slice(s![n % shared[0], h % shared[1], .., j]);
                let bias = [1.0, -2.0, 3.0, -4.0][j];
                (x.slice(s![n, h, i, ..]).dot(&column) + 2.0 * old[[n, h, i, j]] + bias).max(0.0)
            });
            assert_eq!(c.view().to_ndarray()?, right);
        }
    }
    let a = DeviceArray::<f32, 4>::zeros(ctx, [2, 3, 4, 4])?;
    let error =
        ctx.gemm(1.0, &a, &a, 0.0, &mut DeviceArray::zeros(ctx, [3, 2, 4, 4])?).unwrap_err();
    assert!(
        error.to_string().contains("its batch is [2, 3], but the output's is [3, 2]"),
        "{error}"
    );
    Ok(())
}

#[test]
fn dot_takes_vectors_and_matrices_on_either_side() -> Result<()> {
    let (a, x, y) = (counting([3, 4]), counting([4]), array![1.0, -2.0, 3.0]);
    assert_eq!(x.dot_cl(&x.slice(s![..;-1]))?, x.dot(&x.slice(s![..;-1])));
    assert_eq!((a.dot_cl(&x)?, y.dot_cl(&a)?), (a.dot(&x), y.dot(&a)));
    assert_eq!(a.t().dot_cl(&a)?, a.t().dot(&a));
    assert_eq!(y.view().into_dyn().dot_cl(&a.view().into_dyn())?, y.dot(&a).into_dyn());
    assert_eq!(Array1::<f32>::zeros(0).dot_cl(&Array1::zeros(0))?, 0.0);

    let batch = a.view().insert_axis(Axis(0));
    for (error, words) in [
        (a.dot_cl(&y).unwrap_err(), "must start with 4"),
        (batch.into_dyn().dot_cl(&x.view().into_dyn()).unwrap_err(), "1 to 2 axes"),
        (a.gemm_cl(&x).unwrap_err(), "`b`: its shape is [4], but it needs 2 to 3 axes"),
        (y.gemm_cl(&a).unwrap_err(), "`a`: its shape is [3]"),
        (a.gemv_cl(&batch).unwrap_err(), "`x`: its shape is [1, 3, 4]"),
        (x.gemv_cl(&x).unwrap_err(), "`a`: its shape is [4]"),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn host_copies_take_any_leading_axes() -> Result<()> {
    let ctx = Context::shared()?;
    let mut count = 0.0_f32;
    let host = ndarray::Array5::from_shape_simple_fn((3, 2, 4, 2, 5), || {
        count += 1.0;
        count
    });
    for order in [[0, 1, 2, 3, 4], [1, 0, 2, 3, 4], [0, 1, 4, 2, 3], [4, 3, 2, 1, 0]] {
        let view = host.view().permuted_axes(order);
        assert_eq!(
            DeviceArray::from_ndarray(ctx, &view)?.to_vec()?,
            Vec::from_iter(view.iter().copied())
        );
        let whole = DeviceArray::from_ndarray(ctx, &host)?;
        assert_eq!(whole.permuted_axes(order)?.to_ndarray()?, view);
    }
    let none = ndarray::Array4::<f32>::zeros((1 << 40, 0, 1, 1));
    assert_eq!(DeviceArray::from_ndarray(ctx, &none)?.to_ndarray()?.dim(), none.dim());
    Ok(())
}
