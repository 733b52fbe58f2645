//! The construction of plane rotations: `cl/level1/rotation.cl`.

use super::{Planner, Spec};
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::Operand;

pub(super) fn source(element: ElementType) -> Source {
    let mut source = Source::new("rotation", element);
    source.storage("input", element).piece(pieces::LEVEL1_ROTATION);
    source
}

impl Planner<'_> {
    /// rotg on four single numbers, or with `param`, rotmg.
    pub fn rotation(
        &mut self,
        element: ElementType,
        numbers: [Operand; 4],
        param: Option<Operand>,
    ) {
        let launch = Launch::new(Spec::Rotation(element), 1, 1).value(i32::from(param.is_some()));
        let launch = numbers.iter().fold(launch, |launch, number| launch.buffer(number.slot));
        let offsets = numbers.map(|number| number.layout.offset as i64);
        self.push(launch.value(offsets).operand(&param.unwrap_or(numbers[0])));
    }
}
