//! The five types, and how f16 reaches routines that kilnblas has only for the other four.

use kilnblas::{Complex32, Complex64, Element, OutputOf, ViewMut, f16};

use crate::call::Call;
use crate::codes::Outcome;
use crate::operand::Operand;

pub trait Number: Element<Scalar: OutputOf<Self>> {
    fn scalar(self) -> Self::Scalar;

    /// The elements as a type that every routine takes.
    fn widened<const N: usize>(
        call: &mut Call,
        input: Operand<Self, N>,
    ) -> Outcome<Operand<Self::Scalar, N>>;

    /// Lets `routine` change the elements in that type.
    fn update<const N: usize>(
        call: &mut Call,
        output: Operand<Self, N>,
        routine: impl FnOnce(ViewMut<Self::Scalar, N>) -> Outcome,
    ) -> Outcome;
}

macro_rules! wide_enough {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn scalar(self) -> Self {
                self
            }

            fn widened<const N: usize>(_: &mut Call, input: Operand<Self, N>) -> Outcome<Operand<Self, N>> {
                Ok(input)
            }

            fn update<const N: usize>(
                _: &mut Call,
                mut output: Operand<Self, N>,
                routine: impl FnOnce(ViewMut<Self, N>) -> Outcome,
            ) -> Outcome {
                routine(output.view_mut()?)
            }
        }
    )*};
}

wide_enough!(f32, f64, Complex32, Complex64);

impl Number for f16 {
    fn scalar(self) -> f32 {
        self.into()
    }

    fn widened<const N: usize>(
        call: &mut Call,
        input: Operand<Self, N>,
    ) -> Outcome<Operand<f32, N>> {
        wide_copy(call, &input)
    }

    fn update<const N: usize>(
        call: &mut Call,
        mut output: Operand<Self, N>,
        routine: impl FnOnce(ViewMut<f32, N>) -> Outcome,
    ) -> Outcome {
        let mut wide = wide_copy(call, &output)?;
        routine(wide.view_mut()?)?;
        Ok(call.context.convert(wide.view()?, output.view_mut()?)?)
    }
}

fn wide_copy<const N: usize>(
    call: &mut Call,
    narrow: &Operand<f16, N>,
) -> Outcome<Operand<f32, N>> {
    let mut wide = call.temporary(narrow.shape, narrow.axes())?;
    call.context.convert(narrow.view()?, wide.view_mut()?)?;
    Ok(wide)
}
