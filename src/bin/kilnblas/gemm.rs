//! `kilnblas gemm`: the product of two .npy files, as NumPy's `matmul` defines it.

use std::path::PathBuf;

use kilnblas::{
    Complex32, Complex64, Context, ContextBuilder, Element, ElementType, GemmCl, Precision, f16,
};
use ndarray::Axis;

use crate::npy::{Header, Input, Output};
use crate::outcome::{Outcome, about};

#[derive(clap::Args)]
pub struct Options {
    /// A .npy file: a matrix, a batch of matrices or a row vector
    a: PathBuf,

    /// A .npy file of the same type: a matrix, a batch of matrices or a column vector
    b: PathBuf,

    /// The .npy file to write. It is replaced all at once, and may be an input
    #[arg(short, long, value_name = "C")]
    output: PathBuf,

    /// How the product is computed: ieee, tf32, split or emulated [default: KILNBLAS_PRECISION, else ieee]
    #[arg(long, value_name = "MODE")]
    precision: Option<Precision>,
}

pub fn run(options: &Options, builder: ContextBuilder) -> Outcome {
    let (a, b) = (Input::open(&options.a)?, Input::open(&options.b)?);
    a.check_same_type(&b)?;
    let header =
        Header { swapped: false, fortran_order: false, shape: result_shape(&a, &b)?, ..a.header };
    let output = about(&options.output, || Output::check(&options.output))?;
    let context = options.precision.into_iter().fold(builder, ContextBuilder::precision).build()?;
    let save = |data: &[u8]| about(&options.output, || output.write(&[&header.to_bytes(), data]));
    match header.element {
        ElementType::F16 => multiply::<f16>(&context, a, b, save),
        ElementType::F32 => multiply::<f32>(&context, a, b, save),
        ElementType::F64 => multiply::<f64>(&context, a, b, save),
        ElementType::C32 => multiply::<Complex32>(&context, a, b, save),
        ElementType::C64 => multiply::<Complex64>(&context, a, b, save),
        other => Err(format!("a .npy file cannot hold {other}").into()),
    }
}

fn result_shape(a: &Input<'_>, b: &Input<'_>) -> Outcome<Vec<usize>> {
    let mismatch = |reason: String| Err(a.mismatch(b, &reason));
    let (a_shape, b_shape) = (&a.header.shape[..], &b.header.shape[..]);
    let (columns, rows) = (a_shape[a_shape.len() - 1], b_shape[b_shape.len().saturating_sub(2)]);
    if columns != rows {
        return mismatch(format!(
            "the first has {columns} columns, so the second needs as many rows, not {rows}"
        ));
    }
    let count = match (a_shape, b_shape) {
        (&[1, _, _], &[count, _, _]) => Some(count),
        (&[first, _, _], &[second, _, _]) if second != first && second != 1 => {
            return mismatch("batches need the same count, or a count of 1".into());
        }
        (&[count, _, _], _) | (_, &[count, _, _]) => Some(count),
        _ => None,
    };
    let m = a_shape.iter().rev().nth(1).copied();
    let n = b_shape[1..].last().copied();
    Ok([count, m, n].into_iter().flatten().collect())
}

/// Hands the row-major bytes of the product to `save`.
fn multiply<T: Element>(
    context: &Context,
    a: Input<'_>,
    b: Input<'_>,
    save: impl FnOnce(&[u8]) -> Outcome,
) -> Outcome {
    let (mut a, mut b) = (a.read::<T>()?, b.read::<T>()?);
    if a.ndim() == 1 {
        a.insert_axis_inplace(Axis(0));
    }
    if b.ndim() == 1 {
        b.insert_axis_inplace(Axis(1));
    }
    let c = a.gemm_cl_on(context, &b)?;
    save(bytemuck::cast_slice(c.as_slice().expect("gemm_cl returns a row-major array")))
}
