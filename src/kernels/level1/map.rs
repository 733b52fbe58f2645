//! Element-wise routines: `cl/level1/map.cl`.

use num_complex::Complex64;

use super::walk::simplify;
use super::{Planner, Shape, Spec, Walk, flags};
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{Operand, Slot};

/// As in `cl/level1/map.cl`, which has the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapOperation {
    Combine,
    Scale,
    Multiply,
    Swap,
    Rotate,
    RotateModified,
}

impl MapOperation {
    fn writes_z(self) -> bool {
        matches!(self, Self::Combine | Self::Scale | Self::Multiply)
    }
}

/// One number in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct DeviceNumber {
    pub operand: Operand,
    pub element: ElementType,
}

/// `constant numerator / denominator`, where an absent number counts as 1.
#[derive(Clone, Copy, Debug)]
pub struct Multiplier {
    pub constant: Complex64,
    pub numerator: Option<DeviceNumber>,
    pub denominator: Option<DeviceNumber>,
}

impl<C: Into<Complex64>> From<C> for Multiplier {
    fn from(constant: C) -> Self {
        Self { constant: constant.into(), numerator: None, denominator: None }
    }
}

/// One element-wise operation. Operands that it does not use repeat one that it does.
#[derive(Clone, Copy, Debug)]
pub struct Map {
    pub operation: MapOperation,
    /// The type of x and y.
    pub input: ElementType,
    /// The type of z. If it differs, both are real or both complex, and y is not used.
    pub output: ElementType,
    pub alpha: Multiplier,
    pub beta: Multiplier,
    pub x: Operand,
    pub y: Operand,
    pub z: Operand,
}

impl Map {
    /// `z = x`.
    pub fn copy(element: ElementType, x: Operand, z: Operand) -> Self {
        let (operation, alpha, beta) = (MapOperation::Combine, 1.0.into(), 0.0.into());
        Self { operation, input: element, output: element, alpha, beta, x, y: x, z }
    }
}

pub(super) fn source(shape: Shape) -> Source {
    let mut source = shape.source("map");
    if shape.is_serial() {
        source.transposition().piece(pieces::LEVEL1_SQUARES);
    }
    source
        .flag("CONVERTS", shape.input != shape.output)
        .flag("NARROWS_TWICE", (shape.input, shape.output) == (ElementType::F64, ElementType::Bf16))
        .piece(pieces::LEVEL1_WALK)
        .piece(pieces::LEVEL1_MAP);
    source
}

impl Planner<'_> {
    /// One row in a form that is wide for `shape`: itself, or a copy if there is scratch for one.
    pub fn widened(&mut self, shape: Shape, row: Operand) -> Operand {
        if self.is_wide(shape, &row) {
            return row;
        }
        let Some(copy) = self.scratch(shape.input, row.layout.shape) else { return row };
        self.map(&Map::copy(shape.input, row, copy));
        copy
    }

    pub fn map(&mut self, map: &Map) {
        if map.x.layout.is_empty() {
            return;
        }
        let shape = self.shape(Spec::Map, [map.input, map.output], 256);
        let has_parameters = map.operation == MapOperation::RotateModified;
        let [z, x, y] = simplify([if has_parameters { map.x } else { map.z }, map.x, map.y]);
        let crosses = |input: &&Operand| input.layout.shape[1] > 1 && !input.runs_along_rows();
        let crossing = [x, y]
            .iter()
            .filter(crosses)
            .map(|input| input.layout.strides[2])
            .find(|&stride| stride != 0);
        let [wide_x, wide_y, wide_z] = [x, y, z].map(|operand| self.is_wide(shape, &operand));
        let squares = shape.is_serial()
            && crossing.is_some()
            && map.operation.writes_z()
            && wide_z
            && z.layout.shape[1..].iter().all(|&size| size >= 2 * shape.width)
            && [x, y].iter().all(|input| input.layout.strides[1..].contains(&1));
        let walk = match squares {
            true => Walk::of_squares(shape, z.layout.shape),
            false => Walk::new(self, shape, z.layout.shape, crossing),
        };
        let stacked = walk.stacked().filter(|_| !shape.is_serial());
        let (walk, height) = stacked.map_or((walk, 0), |it| (it, z.layout.shape[1]));
        let launch = walk
            .launch(Spec::Map(shape), shape, shape.groups(walk.tiles()))
            .value(map.operation as i32)
            .value(flags([x.layout.conjugate, y.layout.conjugate, wide_x, wide_y, wide_z, squares]))
            .value(height as u32)
            .operand(&x)
            .operand(&y)
            .operand(if has_parameters { &map.z } else { &z });
        let launch =
            if map.operation == MapOperation::Combine { launch.writing(z.slot) } else { launch };
        let append = |launch, multiplier| with_multiplier(launch, shape.number(), multiplier);
        self.push([map.alpha, map.beta].into_iter().fold(launch, append));
    }
}

/// Appends the arguments of `factor` in `cl/level1/map.cl`.
fn with_multiplier(launch: Launch, element: ElementType, multiplier: Multiplier) -> Launch {
    let [numerator, denominator] = [multiplier.numerator, multiplier.denominator].map(|number| {
        number.map_or((Slot::Unused, 0, 0), |DeviceNumber { operand, element }| {
            let kind = element.parts() + usize::from(operand.layout.conjugate);
            (operand.slot, operand.layout.offset * element.parts(), kind)
        })
    });
    launch
        .number(element, multiplier.constant)
        .buffer(numerator.0)
        .buffer(denominator.0)
        .value([numerator.1, denominator.1, numerator.2, denominator.2].map(|word| word as i64))
}
