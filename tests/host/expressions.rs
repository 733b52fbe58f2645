//! What expressions compile, and what they refuse. The conformance suite has their values.

use kilnblas::{Complex32, Context, DeviceArray, Error, Expr, Matrix, Result, Vector};

#[track_caller]
fn refused<T>(outcome: Result<T>, words: &str) {
    match outcome.err() {
        Some(error @ (Error::InvalidArgument { .. } | Error::TooLarge { .. })) => {
            assert!(error.to_string().contains(words), "{error}")
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_expression_is_one_program_whatever_its_scalars_shapes_and_strides() -> Result<()> {
    let ctx = Context::new()?;
    for (size, scalar) in [(1, 0.0), (7, 1.0), (64, 2.0), (300, -0.5)] {
        let values: Vec<_> = (0..size * size).map(|at| (at % 5) as f32).collect();
        let x = Matrix::from_slice(&ctx, [size; 2], &values)?;
        let bias = Vector::from_slice(&ctx, [size], &values[..size])?;
        let input = if size % 2 == 0 { x.t() } else { x.view() };
        let y: Matrix<f32> = (scalar * input + &bias - 1.0).eval()?;
        assert_eq!(y.to_ndarray()?, scalar * input.to_ndarray()? + bias.to_ndarray()? - 1.0);
        let stats = ctx.cache().stats();
        assert_eq!(stats.source_builds + stats.disk_hits, 1);
    }
    Ok(())
}

#[test]
fn empty_arrays_have_sums_but_no_extremes() -> Result<()> {
    let none = Matrix::<f32>::zeros(Context::shared()?, [0, 3])?;
    assert_eq!(none.expr().sum_axis(0).eval::<f32, 1>()?.to_vec()?, [0.0; 3]);
    assert_eq!(none.expr().product().value()?, 1.0);
    assert_eq!(none.expr().max_axis(1).eval::<f32, 1>()?.shape(), [0]);
    assert_eq!(none.t().expr().softmax().eval::<f32, 2>()?.shape(), [3, 0]);
    refused(none.expr().max_axis(0).eval::<f32, 1>(), "no mean or extreme");
    refused(none.expr().mean().value(), "no mean or extreme");
    Ok(())
}

#[test]
fn mistakes_are_named_and_leave_the_output_alone() -> Result<()> {
    let ctx = Context::shared()?;
    let (x, v) = (Matrix::<f32>::zeros(ctx, [2, 3])?, Vector::<f32>::zeros(ctx, [2])?);
    let mut y = Matrix::from_slice(ctx, [2, 3], &[7.0_f32; 6])?;
    refused(y.assign((&x + &v).exp() * 2.0), "[2, 3] and [2] do not broadcast");
    refused(y.assign(x.t()), "its shape is [3, 2], but the output's is [2, 3]");
    refused(y.assign(x.reshape([1, 2, 3])?), "[1, 2, 3]");
    refused(y.assign(x.expr().sum_axis(2)), "no axis 2");
    refused(y.assign(x.expr().keep_axis()), "straight after");
    refused(y.assign(v.as_column().expr().softmax()), "rows of 3");
    refused(y.assign(x.expr().cast::<Complex32>().cast::<f32>()), "`re` or `abs`");
    refused(y.assign(&Matrix::<f32>::zeros(&Context::new()?, [2, 3])?), "another context");
    refused((&v * Expr::row().cast()).eval::<f32, 1>(), "the shape [2] lacks");
    refused(x.expr().eval::<f32, 1>(), "to have 1 axes");
    refused(x.expr().value(), "to have 0 axes");
    refused(Expr::<f32>::from(1.0).value(), "no array");
    refused(DeviceArray::<f32, 5>::zeros(ctx, [1; 5])?.expr().sum().value(), "more than 4 axes");

    let long = v.element(0)?.broadcast([1 << 31])?;
    refused(long.expr().argmax().value(), "fit i32");
    refused((long * Expr::column().cast()).sum().value(), "fit i32");
    let vast = long.broadcast([2, 1 << 20, 1 << 31])?;
    refused(vast.expr().sum_axis(0).sum().value(), "evaluate it in parts");
    refused(
        (long.into_column() + long + long.reshape([1 << 31, 1, 1])?).sum().value(),
        "addressed",
    );
    assert_eq!(y.to_vec()?, [7.0; 6]);
    Ok(())
}

#[test]
fn an_expression_may_reach_its_limits_but_not_pass_them() -> Result<()> {
    let ctx = Context::shared()?;
    let ones = Vector::from_slice(ctx, [13], &[1.0_f32; 13])?;
    let of = |arrays: usize, scalars: usize| {
        let terms = (0..arrays).map(|at| ones.slice(0, at..=at).unwrap().expr());
        terms.chain((0..scalars).map(|_| Expr::from(2.0))).reduce(|a, b| a + b).unwrap()
    };
    assert_eq!(of(12, 24).eval::<f32, 1>()?.to_vec()?, [60.0]);
    refused(of(13, 0).eval::<f32, 1>(), "more than 12 arrays");
    refused(of(1, 25).eval::<f32, 1>(), "more than 24 scalars");

    let deep = (0..1_000_000).fold(ones.expr(), |x, _| -x);
    refused(deep.eval::<f32, 1>(), "more than 256 operations");
    // Each level uses the one below twice, which must not double the work.
    let shared = (0..100).fold(ones.expr(), |x, _| x.square());
    assert_eq!(shared.eval::<f32, 1>()?.to_vec()?, [1.0; 13]);
    let wide = (0..200).fold(ones.expr(), |x, _| x + ones.expr().abs());
    refused(wide.eval::<f32, 1>(), "more than 256 operations");
    Ok(())
}

#[test]
fn long_sums_keep_their_digits_in_a_row_and_without_scratch() -> Result<()> {
    let ctx = Context::builder().scratch_limit(0).build()?;
    let tenth = Vector::from_slice(&ctx, [1], &[0.1_f32])?;
    let tenths = tenth.broadcast([1 << 23])?;
    assert!((tenths.expr().mean().value()? - 0.1).abs() < 1e-5);
    let centred = tenths.expr().layer_norm(1e-5).abs().max().value()?;
    assert!(centred < 1e-2, "{centred}");
    Ok(())
}

#[test]
fn a_softmax_of_large_products_is_finite() -> Result<()> {
    let x = Matrix::from_slice(Context::shared()?, [2, 2], &[3.1e11_f32, 3.1e11, 7.7e20, 1.0])?;
    let shares: Matrix<f32> = (&x.view() * 0.1).softmax().eval()?;
    assert_eq!(shares.to_vec()?, [0.5, 0.5, 1.0, 0.0]);
    Ok(())
}
