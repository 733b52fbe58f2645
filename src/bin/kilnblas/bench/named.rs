//! A routine as the command line names it, and what the options mean for it.

use kilnblas::{Device, DeviceKind, ElementType};

use super::table::{Entry, Kind, Parameter, Storage, TABLE};
use crate::arguments::{Shape, Transpose};
use crate::outcome::Outcome;

/// One name in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    pub entry: &'static Entry,
    pub hermitian: bool,
}

impl Named {
    pub fn all() -> impl Iterator<Item = Self> {
        let forms = |entry: &'static Entry| {
            (0..entry.names.len()).map(move |form| Self { entry, hermitian: form == 1 })
        };
        TABLE.iter().flat_map(forms)
    }

    pub fn name(self) -> &'static str {
        self.entry.names[usize::from(self.hermitian)]
    }

    pub fn level(self) -> u8 {
        self.entry.kind.level()
    }

    /// Whether BLAS has a routine of this name for the type.
    pub fn exists_for(self, element: ElementType) -> bool {
        match element {
            ElementType::F32 | ElementType::F64 => !self.hermitian,
            ElementType::C32 | ElementType::C64 => {
                let only_real = self.entry.names.len() == 2 || self.entry.kind == Kind::Rot;
                self.hermitian || self.level() == 3 || !only_real
            }
            _ => false,
        }
    }

    pub fn takes(self, parameter: Parameter) -> bool {
        self.entry.parameters.contains(&parameter)
    }

    /// The part of `--transpose` that means something here. The first letter transposes A, or for
    /// a symmetric matrix chooses its upper triangle. The second puts A on the right.
    pub fn options(self, Transpose { a, b }: Transpose) -> Transpose {
        let can_transpose = self.takes(Parameter::Trans) || self.takes(Parameter::Uplo);
        Transpose { a: a && can_transpose, b: b && self.takes(Parameter::Side) }
    }

    /// The sizes that this routine takes from a shape. In level 3 they are those of the GEMM that
    /// gives the same result, and a band has `k` diagonals beside the main one.
    pub fn sizes(self, shape: Shape) -> Outcome<Shape> {
        let Shape { count, m, n, k } = shape;
        if count != 1 && self.level() != 3 && self.name() != "trsv" {
            let others = "only gemm, gemv, trsv and level 3 do";
            return Err(format!("{} takes no batch such as {shape}; {others}", self.name()).into());
        }
        let (n, k) = match (self.entry.kind, self.level()) {
            _ if self.entry.storage == Storage::Band => (m, Some(k.unwrap_or(n).min(m - 1))),
            (_, 1) => (1, None),
            (Kind::Ger, _) => (n, None),
            (_, 2) => (m, None),
            _ if self.takes(Parameter::Side) => (n, Some(m)),
            _ => (m, Some(k.unwrap_or(n))),
        };
        Ok(Shape { count, m, n, k })
    }

    /// Levels 1 and 2 get operands far larger than the caches.
    pub fn default_shape(self, device: &Device) -> Shape {
        let scale = if device.kind == DeviceKind::Gpu && device.memory >= 16 << 30 { 2 } else { 1 };
        match self.level() {
            1 => Shape::cube(scale << 25),
            2 if self.entry.storage == Storage::Band => {
                Shape::product(1, scale << 16, scale << 16, 512 * scale - 1)
            }
            2 => Shape::cube(8192 * scale),
            _ => Shape::cube(2048 * scale * scale),
        }
    }
}
