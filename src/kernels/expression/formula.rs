//! An expression's structure and types, which are all that its kernel's source depends on.

use std::fmt::{self, Display};

use crate::element::ElementType;

/// The type of a value or of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Number(ElementType),
    Integer,
    Truth,
}

impl Kind {
    pub fn size(self) -> usize {
        match self {
            Self::Number(element) => element.size(),
            Self::Integer | Self::Truth => 4,
        }
    }

    /// What a stored element is computed with as.
    pub fn computed(self) -> Self {
        match self {
            Self::Number(element) => Self::Number(element.scalar()),
            other => other,
        }
    }

    /// The type of each part of a complex value, and otherwise the computed type.
    pub fn part(self) -> Self {
        match self {
            Self::Number(element) => Self::Number(element.real()),
            other => other,
        }
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Self::Number(element) if element.is_complex())
    }
}

impl Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Number(element) => element.name(),
            Self::Integer => "i32",
            Self::Truth => "mask",
        })
    }
}

/// How many values become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Mean,
    Product,
    Minimum,
    Maximum,
}

/// One value. It refers to earlier steps by their numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An element of the next array, which is stored as this type.
    Array(Kind),
    /// The position that the next place gives, which has no array.
    Index,
    /// The next scalar, which is real or an integer.
    Scalar(Kind),
    /// A function of `cl/expression`, in the type of its last operand.
    Apply { function: &'static str, operands: Vec<usize>, result: Kind },
    /// A step's total along the last axis.
    OfRow { fold: Fold, operand: usize },
}

/// Steps in an order in which they can be computed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    pub steps: Vec<Step>,
}

impl Formula {
    pub fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// The step that has the values, where the last may have their positions.
    pub fn result(&self, has_positions: bool) -> usize {
        self.steps.len() - 1 - usize::from(has_positions)
    }

    pub fn kind(&self, step: usize) -> Kind {
        match self.steps[step] {
            Step::Array(stored) => stored.computed(),
            Step::Index => Kind::Integer,
            Step::Scalar(kind) | Step::Apply { result: kind, .. } => kind,
            Step::OfRow { operand, .. } => self.kind(operand),
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        (0..self.steps.len()).map(|step| self.kind(step))
    }

    pub fn arrays(&self) -> impl Iterator<Item = Kind> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Array(stored) => Some(stored),
            _ => None,
        })
    }

    pub fn has_statistics(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::OfRow { .. }))
    }
}
