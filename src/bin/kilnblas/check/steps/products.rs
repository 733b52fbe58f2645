//! Products by one family at a time, and the forms of GEMM that `kilnblas bench` lacks.

use std::fmt::{self, Display};

use kilnblas::{
    Activation, Complex32, Complex64, ElementType, Error, Gemm, KernelFamily, OutputOf, Precision,
    Vector, bf16, f16,
};
use num_traits::Zero;

use super::step::Step;
use super::tester::{Tester, alpha_and_beta, compare, random, unchanged};
use crate::arguments::{Shape, Transpose};
use crate::bench::check::Sample;
use crate::bench::number::Number;
use crate::check::messages::Subject;
use crate::outcome::Outcome;

/// The rows of A and the columns of B repeat after these counts, so that every element of C is
/// known from few sums. They are primes, so that no mix-up of lanes or tiles goes unseen.
const PERIODS: [usize; 2] = [19, 23];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `A B`, into a C of NaN.
    Bare,
    /// `alpha conj(A) B + beta C`.
    Scaled,
    /// That with a bias, and for a real type an activation.
    Fused(Activation),
}

#[derive(Clone, Copy)]
struct Product {
    /// The batch, m, n and k.
    sizes: [usize; 4],
    transpose: Transpose,
    /// Whether rows start at multiples of 16 bytes. Either way there are gaps between them.
    aligned: bool,
    form: Form,
}

const NN: Transpose = Transpose { a: false, b: false };
const NT: Transpose = Transpose { a: false, b: true };
const TN: Transpose = Transpose { a: true, b: false };
const TT: Transpose = Transpose { a: true, b: true };

const fn product(sizes: [usize; 4], transpose: Transpose, aligned: bool, form: Form) -> Product {
    Product { sizes, transpose, aligned, form }
}

/// More than the largest tile each way; ragged edges; a k long enough to be cut.
const QUICK: [Product; 3] = [
    product([1, 264, 280, 200], NN, true, Form::Scaled),
    product([2, 67, 53, 71], TT, false, Form::Scaled),
    product([1, 24, 40, 1096], NN, true, Form::Bare),
];
const FUSED: [Product; 4] = [
    product([1, 72, 136, 72], NT, true, Form::Fused(Activation::Relu)),
    product([1, 40, 24, 24], NT, true, Form::Fused(Activation::Gelu)),
    product([1, 40, 24, 24], NT, true, Form::Fused(Activation::Silu)),
    product([1, 40, 24, 24], NT, true, Form::Fused(Activation::GeluTanh)),
];
const MORE: [Product; 8] = [
    product([1, 131, 259, 37], NN, false, Form::Bare),
    product([3, 136, 264, 456], NT, true, Form::Bare),
    product([1, 520, 136, 136], TN, true, Form::Scaled),
    product([1, 256, 256, 64], TT, true, Form::Bare),
    product([1, 3, 2, 1], TT, false, Form::Bare),
    product([2, 33, 19, 1031], TT, false, Form::Scaled),
    FUSED[0],
    FUSED[1],
];

pub fn family_step(family: KernelFamily) -> Step {
    fn in_type<T: Number<Scalar: Number>>(family: KernelFamily) -> Step {
        let subject = Subject::family(&family);
        let step = Step::new::<T>("gemm", move |tester| {
            let products = tester.inputs(&QUICK, &MORE);
            products.into_iter().try_for_each(|product| by_family::<T>(tester, product, &family))
        });
        step.about(subject)
    }
    match family.element {
        ElementType::F16 => in_type::<f16>(family),
        ElementType::Bf16 => in_type::<bf16>(family),
        ElementType::F32 => in_type::<f32>(family),
        ElementType::F64 => in_type::<f64>(family),
        ElementType::C32 => in_type::<Complex32>(family),
        ElementType::C64 => in_type::<Complex64>(family),
        other => Step::new::<f32>("gemm", move |_| Err(format!("{other} has no check").into())),
    }
}

pub fn fused<T: Number<Scalar: Number>>(tester: &mut Tester) -> Outcome {
    FUSED.iter().try_for_each(|product| product.check::<T, T>(tester, None).map(drop))
}

/// Products of the half types into f32.
pub fn wide_output_steps() -> Vec<Step> {
    vec![
        Step::new::<f16>("gemm_f32", |tester| QUICK[0].check::<f16, f32>(tester, None).map(drop)),
        Step::new::<bf16>("gemm_f32", |tester| QUICK[0].check::<bf16, f32>(tester, None).map(drop)),
    ]
}

fn by_family<T: Number<Scalar: Number>>(
    tester: &mut Tester,
    product: Product,
    family: &KernelFamily,
) -> Outcome {
    let [count, m, _, k] = product.sizes;
    // A family for GEMV takes only one column.
    for product in [product, Product { sizes: [count, m, 1, k], ..product }] {
        match product.check::<T, T>(tester, Some(family)) {
            Ok(false) => continue,
            Err(error) if error.downcast_ref().is_some_and(is_past_a_limit) => {
                tester.refused(error)
            }
            other => _ = other?,
        }
        return Ok(());
    }
    tester.refused("the family takes no such product on this device and driver");
    Ok(())
}

/// Tables hold kernels that not every device has room for.
fn is_past_a_limit(error: &Error) -> bool {
    match error {
        Error::Unsupported { .. } => true,
        Error::Driver { call: "clEnqueueNDRangeKernel", name, .. } => {
            *name == "CL_OUT_OF_RESOURCES" || name.starts_with("CL_INVALID_WORK_")
        }
        // NVIDIA's assembler finds that a kernel has more local memory than the chip.
        Error::Build { log, .. } => log.contains("too much shared"),
        _ => false,
    }
}

/// Where a batch of matrices lies in its array.
struct Placement {
    offset: usize,
    shape: [usize; 3],
    strides: [usize; 3],
}

impl Placement {
    fn new(shape: [usize; 3], transposed: bool, aligned: bool) -> Self {
        let [_, rows, columns] = shape;
        let [lines, length] = if transposed { [columns, rows] } else { [rows, columns] };
        let (offset, pitch) = match aligned {
            true if length == 1 => (8, 1),
            true => (8, length.next_multiple_of(8) + 8),
            false => (3, (length + 1) | 1),
        };
        let strides =
            if transposed { [lines * pitch, 1, pitch] } else { [lines * pitch, pitch, 1] };
        Self { offset, shape, strides }
    }

    fn signed_strides(&self) -> [isize; 3] {
        self.strides.map(|stride| stride as isize)
    }

    /// Each element's index in the array; its row and column; and those counted through the batch.
    fn elements(&self) -> impl Iterator<Item = (usize, [usize; 4])> {
        let ([_, rows, columns], [next, down, across]) = (self.shape, self.strides);
        ndarray::indices(self.shape).into_iter().map(move |(matrix, row, column)| {
            let index = self.offset + matrix * next + row * down + column * across;
            (index, [row, column, matrix * rows + row, matrix * columns + column])
        })
    }

    fn array<T: Number>(&self, gap: f64, value: impl Fn([usize; 4]) -> T) -> Vec<T> {
        let length = 2 * self.offset + self.shape[0] * self.strides[0];
        let mut values = vec![T::from_wide(gap.into()); length];
        self.elements().for_each(|(index, place)| values[index] = value(place));
        values
    }
}

impl Product {
    /// Returns false if the family does not take the product.
    fn check<T: Number<Scalar: Number>, C: Number + OutputOf<T>>(
        &self,
        tester: &mut Tester,
        family: Option<&KernelFamily>,
    ) -> Outcome<bool> {
        let ([count, m, n, k], [p, q], context) = (self.sizes, PERIODS, tester.context);
        let (rows, columns) = (random::<T>(0, &[p, k])?, random::<T>(1, &[q, k])?);
        let (old, biases) = (random::<C>(2, &[p, q])?, random::<C>(3, &[q])?);
        let a = Placement::new([count, m, k], self.transpose.a, self.aligned);
        let b = Placement::new([count, k, n], self.transpose.b && n > 1, self.aligned);
        let c = Placement::new([count, m, n], false, self.aligned);
        let distinct = |[.., i, j]: [usize; 4]| i % p * q + j % q;
        let nan = C::from_wide(f64::NAN.into());
        let before =
            c.array(77.0, |at| if self.form == Form::Bare { nan } else { old[distinct(at)] });
        let upload = |values: Vec<T>| Vector::from_slice(context, [values.len()], &values);
        let a_array = upload(a.array(f64::NAN, |[_, l, i, _]| rows[i % p * k + l]))?;
        let b_array = upload(b.array(f64::NAN, |[l, _, _, j]| columns[j % q * k + l]))?;
        let mut c_array = Vector::from_slice(context, [before.len()], &before)?;
        let bias: Vec<C> = biases.iter().copied().cycle().take(n).collect();
        let bias = Vector::from_slice(context, [n], &bias)?;

        let a_view = a_array.strided(a.offset, a.shape, a.signed_strides())?;
        let b_view = b_array.strided(b.offset, b.shape, b.signed_strides())?;
        let [alpha, beta] = alpha_and_beta::<T::Scalar>();
        let scaled = Gemm::new(a_view.conj(), b_view).alpha(alpha).beta(beta);
        let gemm = match self.form {
            Form::Bare => Gemm::new(a_view, b_view),
            Form::Scaled => scaled,
            Form::Fused(_) if T::TYPE.is_complex() => scaled.bias(&bias),
            Form::Fused(activation) => scaled.bias(&bias).activation(activation),
        };
        let output = c_array.strided_mut(c.offset, c.shape, c.signed_strides())?;
        tester.announce_by(family, self)?;
        let is_taken = match family {
            Some(family) => family.run(context, &gemm, output)?,
            None => gemm.run(context, output).map(|()| true)?,
        };
        if !is_taken {
            return Ok(false);
        }

        let is_tf32 = family.is_some_and(|family| family.precision == Precision::Tf32);
        let sums: Vec<_> = (0..p * q)
            .map(|at| {
                let lines = [&rows[at / q * k..][..k], &columns[at % q * k..][..k]];
                self.element::<T, C>(lines, old[at], biases[at % q], is_tf32)
            })
            .collect();
        let mut right = unchanged(&before);
        c.elements().for_each(|(index, at)| right[index] = Sample { index, ..sums[distinct(at)] });
        compare(&c_array.to_vec()?, &right).map(|()| true)
    }

    /// One element of the result, from a row of A and a column of B.
    fn element<T: Number<Scalar: Number>, C: Number>(
        &self,
        [row, column]: [&[T]; 2],
        old: C,
        bias: C,
        is_tf32: bool,
    ) -> Sample {
        let [alpha, beta] = alpha_and_beta::<T::Scalar>().map(Number::to_wide);
        let products = row.iter().zip(column).map(|(x, y)| match self.form {
            Form::Bare => x.to_wide() * y.to_wide(),
            _ => alpha * x.to_wide().conj() * y.to_wide(),
        });
        let added = match self.form {
            Form::Bare => [Complex64::zero(); 2],
            Form::Scaled => [beta * old.to_wide(), Complex64::zero()],
            Form::Fused(_) => [beta * old.to_wide(), bias.to_wide()],
        };
        let operand_error = if is_tf32 { 1.0 / 256.0 } else { 0.0 };
        let mut sum = Sample::sum::<T::Scalar>(0, products.chain(added), operand_error);
        match self.form {
            _ if T::TYPE.is_complex() => {}
            Form::Fused(Activation::Relu) => sum.value.re = sum.value.re.max(0.0),
            Form::Fused(activation) => {
                let x = sum.value.re;
                sum.value.re *= match activation {
                    Activation::Silu => 1.0 / (1.0 + (-x).exp()),
                    Activation::GeluTanh => {
                        let cubic = x + 0.044715 * x.powi(3);
                        (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * cubic).tanh()) / 2.0
                    }
                    _ => normal_distribution(x),
                };
                // Their slopes are under 2, and the integral is not exact.
                sum.tolerance = 2.0 * sum.tolerance + 1e-9;
            }
            _ => {}
        }
        // A half type rounds once more, and f16 has no numbers under its smallest.
        let smallest = if C::TYPE == ElementType::F16 { 6e-8 } else { 0.0 };
        Sample { tolerance: sum.tolerance + C::SPACING * sum.value.norm() + smallest, ..sum }
    }
}

/// Φ(x), by Simpson's rule.
fn normal_distribution(x: f64) -> f64 {
    const STEPS: u32 = 1000;
    let width = x.clamp(-9.0, 9.0) / f64::from(STEPS);
    let density = |step: f64| (-(step * width).powi(2) / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let strip = |step: f64| density(step) + 4.0 * density(step + 0.5) + density(step + 1.0);
    0.5 + width / 6.0 * (0..STEPS).map(f64::from).map(strip).sum::<f64>()
}

impl Display for Product {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [count, m, n, k] = self.sizes;
        let shape = Shape::product(count, m, n, k);
        let rows = if self.aligned { "aligned" } else { "unaligned" };
        write!(formatter, "shape {shape}, transpose {}, {rows} rows, ", self.transpose)?;
        match self.form {
            Form::Bare => write!(formatter, "A B"),
            Form::Scaled => write!(formatter, "alpha conj(A) B + beta C"),
            Form::Fused(activation) => write!(formatter, "with a bias, and {activation:?} if real"),
        }
    }
}
