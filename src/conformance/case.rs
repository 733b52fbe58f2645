//! Lays a product out in guarded buffers, runs it, and compares it with plain loops on the host.

use num_complex::Complex64;

use super::matrix_units::use_stand_ins;
use super::{CONTEXT, run};
use crate::array::DeviceArray;
use crate::capabilities::Device;
use crate::element::{Element, ElementType, with_element};
use crate::kernels::gemm::{Arithmetic, Choice, plan_product};
use crate::layout::Layout;
use crate::problem::{Activation, Bias, GemmProblem, Operand, Precision, Slot, Triangle};

/// How a matrix lies in its buffer. Whatever it leaves out holds NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Dense,
    /// At an offset and with gaps that keep 16-byte alignment.
    Padded,
    /// At an odd offset, with odd gaps.
    Unaligned,
    /// Both axes backwards, and every other element.
    Scattered,
    /// One matrix for the whole batch, and one line for all of its lines.
    Broadcast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    /// Small integers, for which every order of summation is exact.
    Integers,
    /// Fractions, which show the precision.
    Fractions,
    /// Positive integers, with one infinity in A.
    Infinity,
    /// A and B hold only NaN.
    Poison,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub arithmetic: Arithmetic,
    pub output: ElementType,
    /// Batch, m, n and k.
    pub sizes: [usize; 4],
    /// For A, B and C.
    pub transposed: [bool; 3],
    pub placements: [Placement; 3],
    pub conjugate: [bool; 2],
    pub alpha: Complex64,
    /// When it is zero, C starts as NaN.
    pub beta: Complex64,
    /// The axis of C that a bias runs along.
    pub bias: Option<usize>,
    pub activation: Option<Activation>,
    pub triangle: Option<Triangle>,
    pub data: Data,
    pub scratch_limit: usize,
}

pub fn place(shape: [usize; 3], transposed: bool, placement: Placement) -> Layout<3> {
    let [batch, rows, columns] = if transposed { [shape[0], shape[2], shape[1]] } else { shape };
    let (offset, pitch, step) = match placement {
        Placement::Dense | Placement::Broadcast => (0, columns, 1),
        Placement::Padded => (8, columns.next_multiple_of(8) + 8, 1),
        Placement::Unaligned => (7, (columns + 1) | 1, 1),
        Placement::Scattered => (13, 2 * columns + 3, 2),
    };
    let strides = [rows * pitch + offset, pitch, step].map(|stride| stride as isize);
    let mut layout = Layout { offset, shape: [batch, rows, columns], strides, conjugate: false };
    match placement {
        Placement::Scattered => layout = layout.step(1, -1).unwrap().step(2, -1).unwrap(),
        Placement::Broadcast => layout.strides = [0, 0, 1],
        _ => {}
    }
    if transposed { layout.swap_axes(1, 2) } else { layout }
}

/// Φ(x), from its power series.
fn normal_distribution(x: f64) -> f64 {
    if x.abs() > 8.0 {
        return f64::from(x > 0.0);
    }
    let terms = (0..300)
        .scan(x, |term, n| Some(std::mem::replace(term, *term * x * x / f64::from(2 * n + 3))));
    0.5 + terms.sum::<f64>() * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}

fn epsilon(element: ElementType) -> f64 {
    match element {
        ElementType::F16 => 2_f64.powi(-10),
        ElementType::Bf16 => 2_f64.powi(-7),
        ElementType::F32 | ElementType::C32 => f32::EPSILON.into(),
        ElementType::F64 | ElementType::C64 => f64::EPSILON,
    }
}

impl Case {
    pub fn new(arithmetic: Arithmetic, sizes: [usize; 4]) -> Self {
        Self {
            arithmetic,
            output: arithmetic.element,
            sizes,
            transposed: [false; 3],
            placements: [Placement::Dense; 3],
            conjugate: [false; 2],
            alpha: 1.0.into(),
            beta: 0.0.into(),
            bias: None,
            activation: None,
            triangle: None,
            data: Data::Integers,
            scratch_limit: 64 << 20,
        }
    }

    /// Checks the selector's own choice.
    pub fn check(&self) {
        assert!(self.check_forced(CONTEXT.device(), None));
    }

    /// Checks a choice, planned as if for `device`. Returns whether its family accepted the case.
    pub fn check_forced(&self, device: &Device, choice: Option<Choice>) -> bool {
        with_element!(self.arithmetic.element, T => with_element!(self.output, C => self.run::<T, C>(device, choice)))
    }

    pub fn problem(&self) -> GemmProblem {
        let [batch, m, n, k] = self.sizes;
        let shapes = [[batch, m, k], [batch, k, n], [batch, m, n]];
        let [mut a, mut b, c] =
            [0, 1, 2].map(|i| place(shapes[i], self.transposed[i], self.placements[i]));
        [a.conjugate, b.conjugate] = self.conjugate;
        let bias = self.bias.map(|axis| {
            let strides = [0, isize::from(axis == 1), isize::from(axis == 2)];
            let layout =
                Layout { offset: 1, shape: c.shape, strides, conjugate: self.conjugate[0] };
            Bias { values: Operand { slot: Slot::Operand(3), layout }, element: self.output }
        });
        GemmProblem {
            output: self.output,
            precision: self.arithmetic.precision,
            alpha: self.alpha,
            beta: self.beta,
            bias,
            activation: self.activation,
            band: self.triangle.map(Into::into),
            ..GemmProblem::new(self.arithmetic.element, a, b, c)
        }
    }

    fn fill<T: Element>(
        &self,
        layout: Layout<3>,
        poisoned: bool,
        random: &mut fastrand::Rng,
    ) -> Vec<T> {
        // A dense buffer ends with its last element, so that Oclgrind sees any read past it.
        let mut values = vec![T::narrow(f64::NAN.into()); layout.span().end + layout.offset.min(8)];
        let mut draw = || match self.data {
            Data::Fractions => random.f64() * 2.0 - 1.0,
            Data::Infinity => random.i8(1..=2).into(),
            _ => random.i8(-3..=3).into(),
        };
        for position in layout.positions().filter(|_| !poisoned) {
            values[position] = T::narrow(Complex64::new(draw(), draw()));
        }
        values
    }

    fn run<T: Element, C: Element>(&self, device: &Device, choice: Option<Choice>) -> bool {
        let (problem, context) = (self.problem(), &*CONTEXT);
        let normalised = problem.normalised().unwrap();
        let plan = match choice {
            Some(choice) => plan_product(device, &normalised, choice, self.scratch_limit),
            None => Some(context.selector().plan(&normalised, self.scratch_limit).1),
        };
        let Some(mut plan) = plan else { return false };
        if device != context.device() {
            use_stand_ins(&mut plan);
        }
        assert!(plan.scratch_bytes <= self.scratch_limit, "{self:?}");

        let random = &mut fastrand::Rng::with_seed(self.sizes.iter().sum::<usize>() as u64);
        let [mut a, b] = [problem.a, problem.b]
            .map(|x| self.fill::<T>(x.layout, self.data == Data::Poison, random));
        if self.data == Data::Infinity {
            a[problem.a.layout.position([0, problem.m() - 1, problem.k() - 1])] =
                T::narrow(f64::INFINITY.into());
        }
        let c = self.fill::<C>(problem.c.layout, self.beta == Complex64::ZERO, random);
        let bias = problem
            .bias
            .map_or(Vec::new(), |bias| self.fill::<C>(bias.values.layout, false, random));

        let inputs = [&a, &b]
            .map(|values| DeviceArray::from_slice(context, [values.len()], values).unwrap());
        let [mut output, added] = [&c, &bias]
            .map(|values| DeviceArray::from_slice(context, [values.len()], values).unwrap());
        let mut compute = || {
            output.copy_from_slice(&c).unwrap();
            let buffers = [&inputs[0].storage, &inputs[1].storage, &output.storage, &added.storage]
                .map(|s| &s.buffer);
            let outcome = run(&plan, &buffers).and_then(|()| output.to_vec());
            outcome.unwrap_or_else(|error| panic!("{error}\n{choice:?}\n{self:?}"))
        };
        let actual = compute();
        if self.data == Data::Fractions {
            assert!(
                bytemuck::cast_slice::<C, u8>(&actual) == bytemuck::cast_slice(&compute()),
                "bits differ: {self:?}"
            );
        }
        for (position, (expected, tolerance)) in
            self.expected(&problem, [&a, &b], [&c, &bias]).into_iter().enumerate()
        {
            let (actual, expected) = (actual[position].widen(), C::narrow(expected).widen());
            let agree = actual == expected
                || actual.is_nan() && expected.is_nan()
                || (actual - expected).norm() <= tolerance && expected.is_finite();
            assert!(agree, "element {position} is {actual}, not {expected}\n{choice:?}\n{self:?}");
        }
        true
    }

    /// Every element of C's buffer, and how far from it the result may be.
    fn expected<T: Element, C: Element>(
        &self,
        problem: &GemmProblem,
        [a, b]: [&[T]; 2],
        [c, bias]: [&[C]; 2],
    ) -> Vec<(Complex64, f64)> {
        fn dense<T: Element>(values: &[T], layout: Layout<3>) -> Vec<Complex64> {
            let read = |position: usize| values[position].widen();
            layout
                .positions()
                .map(read)
                .map(|z| if layout.conjugate { z.conj() } else { z })
                .collect()
        }
        // Plain complex arithmetic would turn a real infinity into NaN.
        let times = |x: Complex64, y: Complex64| {
            if T::TYPE.is_complex() { x * y } else { (x.re * y.re).into() }
        };
        let [_, m, n, k] = self.sizes;
        let (a, b) = (dense(a, problem.a.layout), dense(b, problem.b.transposed().layout));
        let bias = problem.bias.map(|added| dense(bias, added.values.layout));
        let unit = match self.arithmetic.precision {
            Precision::Tf32 => epsilon(ElementType::F16),
            _ => 4.0 * epsilon(T::TYPE.scalar()),
        };
        let mut expected: Vec<_> = c.iter().map(|value| (value.widen(), 0.0)).collect();
        for (index, position) in problem.c.layout.positions().enumerate() {
            let (matrix, row, column) = (index / (m * n), index / n % m, index % n);
            if self.triangle == Some(if column > row { Triangle::Lower } else { Triangle::Upper })
                && row != column
            {
                continue;
            }
            let pairs =
                a[(matrix * m + row) * k..][..k].iter().zip(&b[(matrix * n + column) * k..][..k]);
            let terms = pairs.map(|(&x, &y)| times(x, y)).filter(|_| self.alpha != Complex64::ZERO);
            let (sum, size) = terms.fold((Complex64::ZERO, 1.0), |(sum, size), term| {
                (sum + term, size + term.l1_norm())
            });
            let mut value =
                times(self.alpha, sum) + bias.as_ref().map_or(Complex64::ZERO, |bias| bias[index]);
            if self.beta != Complex64::ZERO {
                value += times(self.beta, expected[position].0);
            }
            match self.activation {
                Some(Activation::Relu) => value.re = value.re.max(0.0),
                Some(Activation::Gelu) => value.re *= normal_distribution(value.re),
                Some(Activation::Silu) => value.re /= 1.0 + (-value.re).exp(),
                Some(Activation::GeluTanh) => {
                    let cubic = value.re + 0.044715 * value.re.powi(3);
                    value.re *= (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * cubic).tanh()) / 2.0;
                }
                None => {}
            }
            let rounded = CONTEXT.device().sums_inexactly(T::TYPE)
                || self.data == Data::Fractions
                || self.activation.is_some_and(|it| it != Activation::Relu);
            let tolerance = unit * size * (1.0 + self.alpha.norm())
                + 2.0 * epsilon(C::TYPE) * (value.norm() + 1.0);
            expected[position] = (value, if rounded { tolerance } else { 0.0 });
        }
        expected
    }
}
