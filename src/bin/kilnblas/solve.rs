//! `kilnblas solve`: a linear system or a least-squares problem from two .npy files.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use kilnblas::{BlasElement, Complex32, Complex64, ContextBuilder, ElementType, LinalgCl};
use ndarray::Axis;

use crate::npy::{Header, Input, Output};
use crate::outcome::{Outcome, about};

#[derive(clap::Args)]
pub struct Options {
    /// A .npy file: a matrix or a batch of matrices. If it is not square, X is the least-squares
    /// solution
    a: PathBuf,

    /// A .npy file of the same type. With one axis fewer than A, it has a vector for each matrix
    b: PathBuf,

    /// The .npy file to write, which is replaced all at once [default: print X, a row to a line]
    #[arg(short, long, value_name = "X")]
    output: Option<PathBuf>,
}

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    let (a, b) = (Input::open(&options.a)?, Input::open(&options.b)?);
    a.check_same_type(&b)?;
    check_shapes(&a, &b)?;
    let solve = match a.header.element {
        ElementType::F32 => solve::<f32>,
        ElementType::F64 => solve::<f64>,
        ElementType::C32 => solve::<Complex32>,
        ElementType::C64 => solve::<Complex64>,
        _ => return Err("half precision has no solver; convert both files with astype".into()),
    };
    solve(options, builder, (a, b), out)
}

fn check_shapes(a: &Input<'_>, b: &Input<'_>) -> Outcome {
    let (a_shape, b_shape) = (&a.header.shape[..], &b.header.shape[..]);
    let (count, rows) = match (a_shape, b_shape) {
        ([_, _], &[rows] | &[rows, _] | &[_, rows, _]) => (None, rows),
        ([_, _, _], &[count, rows] | &[count, rows, _]) => (Some(count), rows),
        _ => (None, usize::MAX),
    };
    let reason = if a_shape.len() < 2 {
        "the first must be a matrix or a batch of them".into()
    } else if rows != a_shape[a_shape.len() - 2] {
        format!("each right-hand side needs {} elements", a_shape[a_shape.len() - 2])
    } else if count.is_some_and(|count| count != a_shape[0] && a_shape[0] != 1) {
        "batches need the same count, or one matrix in the first".into()
    } else {
        return Ok(());
    };
    Err(a.mismatch(b, &reason))
}

fn solve<T: BlasElement + Display>(
    options: &Options,
    builder: ContextBuilder,
    (a, b): (Input<'_>, Input<'_>),
    out: &mut dyn Write,
) -> Outcome {
    let check = |path: &PathBuf| about(path, || Output::check(path));
    let output = options.output.as_ref().map(check).transpose()?;
    let (context, a, b) = (builder.build()?, a.read::<T>()?, b.read::<T>()?);
    let x = match a.shape() {
        [.., rows, columns] if rows == columns => a.solve_cl_on(&context, &b)?,
        _ => a.least_squares_cl_on(&context, &b)?.solution,
    };
    let Some((output, path)) = output.zip(options.output.as_ref()) else {
        let rows = if x.ndim() == 1 { x.view().insert_axis(Axis(1)) } else { x.view() };
        let mut out = std::io::BufWriter::new(out);
        for row in rows.rows() {
            writeln!(out, "{}", Vec::from_iter(row.iter().map(T::to_string)).join(" "))?;
        }
        return Ok(out.flush()?);
    };
    let header = Header {
        element: T::TYPE,
        swapped: false,
        fortran_order: false,
        shape: x.shape().to_vec(),
    };
    let data = bytemuck::cast_slice(x.as_slice().expect("solvers return row-major arrays"));
    about(path, || output.write(&[&header.to_bytes(), data]))
}
