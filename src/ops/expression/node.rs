//! The tree behind an expression, with the shape of each node.

use std::fmt::{self, Display};
use std::sync::Arc;

use num_complex::Complex64;

use crate::array::Storage;
use crate::context::Context;
use crate::element::ElementType;
use crate::kernels::expression::{AXES, Fold, Kind};
use crate::layout::Layout;

/// It also bounds a tree's depth, and so the recursion over one.
pub const MOST_OPERATIONS: usize = 256;

/// A node, or the first mistake that was made in building it.
pub type Tree<'a> = Result<Arc<Node<'a>>, Arc<str>>;

#[derive(Clone)]
pub struct Node<'a> {
    pub what: What<'a>,
    pub kind: Kind,
    pub shape: Shape,
    /// That of its first array.
    pub context: Option<&'a Context>,
    /// Whether it has the column index, and so rows of whatever length it is used at.
    pub has_column: bool,
    depth: usize,
}

#[derive(Clone)]
pub enum What<'a> {
    Array {
        storage: &'a Storage,
        layout: Layout<AXES>,
        stored: Kind,
    },
    /// The index along one of the four axes.
    Index(usize),
    Scalar(f64),
    Apply(&'static str, Vec<Arc<Node<'a>>>),
    /// A total along the last axis, which the same kernel finds.
    OfRow(Fold, Arc<Node<'a>>),
    /// A total that a kernel of its own finds.
    Reduced(Reduction, Arc<Node<'a>>),
}

#[derive(Clone, Copy)]
pub struct Reduction {
    pub fold: Fold,
    /// One of the four axes, or none for all.
    pub axis: Option<usize>,
    pub finds_position: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    /// How many of the last lengths are the user's. The others are 1.
    pub axes: usize,
    pub lengths: [usize; AXES],
}

impl Shape {
    pub const SCALAR: Self = Self { axes: 0, lengths: [1; AXES] };

    pub fn of(lengths: &[usize]) -> Result<Self, Arc<str>> {
        let mut shape = Self { axes: lengths.len(), ..Self::SCALAR };
        let Some(first) = AXES.checked_sub(lengths.len()) else {
            return fault(format!("the shape {lengths:?} has more than {AXES} axes; reshape it"));
        };
        shape.lengths[first..].copy_from_slice(lengths);
        Ok(shape)
    }

    pub fn as_slice(&self) -> &[usize] {
        &self.lengths[AXES - self.axes..]
    }

    pub fn broadcast_with(mut self, other: Self) -> Result<Self, Arc<str>> {
        let pairs = self.lengths.iter().zip(&other.lengths);
        if pairs.into_iter().any(|(&own, &its)| own != its && own != 1 && its != 1) {
            return fault(format!("the shapes {self} and {other} do not broadcast together"));
        }
        for (own, its) in self.lengths.iter_mut().zip(other.lengths) {
            *own = if *own == 1 { its } else { *own };
        }
        Ok(Self { axes: self.axes.max(other.axes), ..self })
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.as_slice())
    }
}

pub fn fault<T>(reason: impl Into<Arc<str>>) -> Result<T, Arc<str>> {
    Err(reason.into())
}

pub fn too_many_operations() -> String {
    format!("it has more than {MOST_OPERATIONS} operations; evaluate a part of it first")
}

impl<'a> Node<'a> {
    fn leaf(what: What<'a>, kind: Kind) -> Self {
        Self { what, kind, shape: Shape::SCALAR, context: None, has_column: false, depth: 1 }
    }

    pub fn array<const N: usize>(
        storage: &'a Storage,
        layout: Layout<N>,
        stored: Kind,
    ) -> Tree<'a> {
        let (shape, context) = (Shape::of(&layout.shape)?, Some(&storage.context));
        let what = What::Array { storage, layout: layout.last_axes(), stored };
        Ok(Arc::new(Self { shape, context, ..Self::leaf(what, stored.computed()) }))
    }

    pub fn index(axis: usize) -> Tree<'a> {
        let has_column = axis == AXES - 1;
        Ok(Arc::new(Self { has_column, ..Self::leaf(What::Index(axis), Kind::Integer) }))
    }

    pub fn scalar(kind: Kind, value: Complex64) -> Tree<'a> {
        let part = |value: f64| Ok(Arc::new(Self::leaf(What::Scalar(value), kind.part())));
        match kind.is_complex() {
            true => Self::apply("complex", kind, &[&part(value.re), &part(value.im)]),
            false => part(value.re),
        }
    }

    /// A node that has the shape and the context of its operands.
    pub fn over(operands: &[Arc<Self>], what: What<'a>, kind: Kind) -> Result<Self, Arc<str>> {
        let mut node = Self::leaf(what, kind);
        for operand in operands {
            node.shape = node.shape.broadcast_with(operand.shape)?;
            node.context = node.context.or(operand.context);
            node.has_column |= operand.has_column;
            node.depth = node.depth.max(operand.depth + 1);
        }
        if node.depth > MOST_OPERATIONS { fault(too_many_operations()) } else { Ok(node) }
    }

    pub fn apply(function: &'static str, result: Kind, operands: &[&Tree<'a>]) -> Tree<'a> {
        let operands: Vec<_> =
            operands.iter().map(|&tree| tree.clone()).collect::<Result<_, _>>()?;
        Self::over(&operands, What::Apply(function, operands.clone()), result).map(Arc::new)
    }

    pub fn cast(tree: &Tree<'a>, to: Kind) -> Tree<'a> {
        let from = tree.clone()?.kind;
        let part = |name| Self::cast(&Self::apply(name, from.part(), &[tree]), to.part());
        match (from, to) {
            _ if from == to => tree.clone(),
            _ if from.is_complex() && to.is_complex() => {
                Self::apply("complex", to, &[&part("re"), &part("im")])
            }
            _ if from.is_complex() => {
                fault(format!("{from} has no cast to {to}; take `re` or `abs`"))
            }
            _ if to.is_complex() => Self::apply("to_complex", to, &[&Self::cast(tree, to.part())]),
            (_, Kind::Integer) => Self::apply("to_i32", to, &[tree]),
            (Kind::Truth, _) => Self::cast(&Self::cast(tree, Kind::Integer), to),
            (_, Kind::Number(ElementType::F64)) => Self::apply("to_f64", to, &[tree]),
            _ => Self::apply("to_f32", to, &[tree]),
        }
    }
}
