//! Random trees of exact operations, over arrays of every real type.

use fastrand::Rng;
use half::{bf16, f16};
use ndarray::{ArrayD, Zip};

use super::{Strided, contexts, random_shape};
use crate::element::{Element, ElementType};
use crate::{Context, Expr};

enum Tree {
    Leaf(u8),
    Branch(u8, Vec<Tree>),
}

impl Tree {
    fn random(rng: &mut Rng, depth: usize) -> Self {
        if depth == 0 {
            return Self::Leaf(rng.u8(..9));
        }
        let operation = rng.u8(..9);
        let operands = if operation < 6 { 2 } else { 3 };
        Self::Branch(
            operation,
            (0..operands).map(|at| Self::random(rng, depth - 1 - at / 2 * (depth - 1))).collect(),
        )
    }

    fn build<'a>(&self, leaves: &[(Expr<'a, f32>, ArrayD<f64>)]) -> (Expr<'a, f32>, ArrayD<f64>) {
        let (operation, operands) = match self {
            Self::Leaf(leaf) => return leaves[usize::from(*leaf)].clone(),
            Self::Branch(operation, operands) => (operation, operands),
        };
        let built: Vec<_> = operands.iter().map(|operand| operand.build(leaves)).collect();
        let [(a, x), (b, y), (c, z)] = [0, 1, built.len() - 1].map(|at| &built[at]);
        let (expression, reference): (_, fn(f64, f64, f64) -> f64) = match operation {
            0 => (a + b, |x, y, _| x + y),
            1 => (-a - b.abs(), |x, y, _| -x - y.abs()),
            2 => (a * b, |x, y, _| x * y),
            3 => (a.minimum(b), |x, y, _| x.min(y)),
            4 => ((a * 0.5).floor().maximum(b), |x, y, _| (x * 0.5).floor().max(y)),
            5 => (a.greater_or_equal(b).cast() + 1.0, |x, y, _| f64::from(x >= y) + 1.0),
            6 => (c.less(0.0).select(a, b), |x, y, z| if z < 0.0 { x } else { y }),
            7 => (
                (a.equal(c) | !b.greater(c)).select(a, b),
                |x, y, z| if x == z || y <= z { x } else { y },
            ),
            _ => ((a.less_or_equal(c) ^ (b.not_equal(c) & a.less(b))).select(c, b), |x, y, z| {
                if (x <= z) != (y != z && x < y) { z } else { y }
            }),
        };
        (expression, Zip::from(x).and(y).and(z).map_collect(|&x, &y, &z| reference(x, y, z)))
    }
}

fn check<T: Element<Scalar = f32>>(context: &Context, tree: &Tree, rng: &mut Rng) {
    let shape = random_shape(rng);
    let mut part = || shape.map(|length| if rng.u8(..4) == 0 { 1 } else { length });
    let shapes = [part(), part(), part(), part()];
    let single = Strided::<f32>::integers(context, rng, shapes[0]);
    let half = Strided::<f16>::integers(context, rng, shapes[1]);
    let brain = Strided::<bf16>::integers(context, rng, shapes[2]);
    let has_f64 = context.device().supports(ElementType::F64);
    let double = has_f64.then(|| Strided::<f64>::integers(context, rng, shapes[3]));
    let mut output = Strided::<T>::integers(context, rng, shape);
    let (scalar, old) = (rng.i8(-3..4), output.real());

    let whole = |values: ArrayD<f64>| values.broadcast(&shape[..]).unwrap().to_owned();
    let indices = |value: &dyn Fn(i32, i32) -> i32| {
        ArrayD::from_shape_fn(&shape[..], |at| {
            value(at[2] as i32, at[3] as i32).clamp(-3, 3).into()
        })
    };
    let mut right = ArrayD::zeros(vec![]);
    let mut view = output.view_mut();
    view.update(|own| {
        let first = (single.view().expr(), whole(single.real()));
        let (expression, reference) = tree.build(&[
            first.clone(),
            (half.view().expr(), whole(half.real())),
            (brain.view().expr(), whole(brain.real())),
            double.as_ref().map_or(first, |it| ((it.view() * 1.0).cast(), whole(it.real()))),
            (f32::from(scalar).into(), ArrayD::from_elem(&shape[..], scalar.into())),
            (own, old),
            (Expr::row().clamp(-3, 3).cast(), indices(&|row, _| row)),
            ((2 * Expr::row() - Expr::column()).clamp(-3, 3).cast(), indices(&|i, j| 2 * i - j)),
            (
                (single.view() * 0.75).cast::<i32>().cast(),
                whole(single.real().mapv(|x| (x * 0.75).trunc())),
            ),
        ]);
        right = reference;
        expression
    })
    .unwrap();
    assert_eq!(
        output.written(),
        right.mapv(|x| T::narrow(x.into()).widen()),
        "{:?}",
        output.layout
    );
}

#[test]
fn random_expressions_on_random_views_are_exact() {
    for (index, context) in contexts().into_iter().enumerate() {
        for seed in 0..4 {
            let rng = &mut Rng::with_seed(10 * index as u64 + seed);
            let tree = Tree::random(rng, 3);
            let check = [check::<f32>, check::<f16>, check::<bf16>][seed as usize % 3];
            (0..if super::is_simulated() { 4 } else { 40 })
                .for_each(|_| check(context, &tree, rng));
        }
    }
}
