//! Cuts a tree into the formulas of its kernels, and plans them in turn.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use super::node::{MOST_OPERATIONS, Node, Reduction, Shape, What, too_many_operations};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernels::Planner;
use crate::kernels::expression::{AXES, Bound, Fold, Formula, Kind, Place, Reducing, Step};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::problem::Slot;

/// With these, a kernel's arguments fit the 1024 bytes that every device allows.
const MOST_ARRAYS: usize = 12;
const MOST_SCALARS: usize = 24;

pub fn invalid(reason: impl AsRef<str>) -> Error {
    Error::invalid("expression", reason.as_ref())
}

/// One formula, and what becomes of its values.
struct Stage {
    values: Bound,
    /// Places that are the results of earlier stages, each with that stage.
    earlier: Vec<(usize, usize)>,
    shape: [usize; AXES],
    reduction: Option<Reduction>,
    result: (Kind, [usize; AXES]),
}

pub struct Stages<'a> {
    context: &'a Context,
    pub call: Call<'a>,
    stages: Vec<Stage>,
    /// The stage of each reduction, so that one that is used twice runs once.
    reduced: HashMap<*const Node<'a>, usize>,
    operations: usize,
}

/// A formula on its way.
#[derive(Default)]
struct Draft<'a> {
    shape: [usize; AXES],
    /// How many of the last lengths are the user's.
    axes: usize,
    formula: Formula,
    places: Vec<Place>,
    scalars: Vec<f64>,
    earlier: Vec<(usize, usize)>,
    steps: HashMap<*const Node<'a>, usize>,
    /// The arrays and indices so far, each with its step.
    inputs: Vec<(Arc<Node<'a>>, usize)>,
}

impl<'a> Stages<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (call, reduced) = (Call::new(context), HashMap::new());
        Self { context, call, stages: Vec::new(), reduced, operations: 0 }
    }

    /// Queues `output = root`. With `is_read`, the tree may hold the output's own elements.
    pub fn run(
        mut self,
        root: &Arc<Node<'a>>,
        (stored, shape): (Kind, Shape),
        output: Place,
        is_read: bool,
    ) -> Result<()> {
        match &root.what {
            What::Reduced(reduction, operand)
                if !is_read && (root.kind, root.shape.lengths) == (stored, shape.lengths) =>
            {
                self.reduce(root, *reduction, operand)?
            }
            _ => self.store(root, stored, shape)?,
        };
        self.require_room()?;
        let Self { call, stages, .. } = self;
        call.run(|planner| {
            let mut results: Vec<Place> = Vec::with_capacity(stages.len());
            for (index, stage) in stages.iter().enumerate() {
                let is_last = index + 1 == stages.len();
                let result = if is_last {
                    output
                } else {
                    planner.temporary(stage.result.0, stage.result.1)
                };
                stage.plan(planner, &results, result);
                results.push(result);
            }
        })
    }

    fn require_room(&self) -> Result<()> {
        let bytes = |stage: &Stage| {
            let (kind, shape) = stage.result;
            // Beside positions lie the extremes themselves.
            let extremes = usize::from(stage.reduction.is_some_and(|it| it.finds_position)) * 8;
            shape.into_iter().fold(kind.size() + extremes, usize::saturating_mul)
        };
        let temporaries = &self.stages[..self.stages.len() - 1];
        let needed = temporaries.iter().map(bytes).fold(0, usize::saturating_add);
        let limit = self.context.device().max_allocation;
        if needed as u64 <= limit {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "the expression's reductions need {needed} bytes, and the device allocates at most \
             {limit}; evaluate it in parts"
        )))
    }

    /// Adds a stage that stores a node's values in `shape`, and returns its number.
    fn store(&mut self, node: &Arc<Node<'a>>, stored: Kind, shape: Shape) -> Result<usize> {
        let mut draft = Draft::of(shape);
        self.step_of(&mut draft, node)?;
        Ok(self.add(draft, None, (stored, shape.lengths)))
    }

    fn reduce(
        &mut self,
        node: &Node<'a>,
        reduction: Reduction,
        operand: &Arc<Node<'a>>,
    ) -> Result<usize> {
        let shape = operand.shape.lengths;
        let dense = Layout::row_major(shape)?;
        if dense.is_empty() {
            let start = f64::from(reduction.fold == Fold::Product);
            let start = Node::scalar(node.kind, start.into()).map_err(invalid)?;
            return self.store(&start, node.kind, node.shape);
        }
        let mut draft = Draft::of(operand.shape);
        self.step_of(&mut draft, operand)?;
        if draft.formula.has_statistics() {
            let stage = self.add(draft, None, (operand.kind, shape));
            draft = Draft::of(operand.shape);
            draft.result_of(stage, operand.kind, operand.shape)?;
        }
        if reduction.finds_position {
            let layout = reduction.axis.map_or(dense, |axis| indices_along(axis, shape));
            draft.places.push(Place { slot: None, layout });
            draft.formula.push(Step::Index);
        }
        Ok(self.add(draft, Some(reduction), (node.kind, node.shape.lengths)))
    }

    fn add(
        &mut self,
        draft: Draft,
        reduction: Option<Reduction>,
        result: (Kind, [usize; AXES]),
    ) -> usize {
        let Draft { shape, formula, places, scalars, earlier, .. } = draft;
        let values = Bound { formula: Arc::new(formula), places, scalars };
        self.stages.push(Stage { values, earlier, shape, reduction, result });
        self.stages.len() - 1
    }

    /// The step that computes a node, after those of its operands.
    fn step_of(&mut self, draft: &mut Draft<'a>, node: &Arc<Node<'a>>) -> Result<usize> {
        let same_input = || draft.inputs.iter().find(|(input, _)| is_same_input(input, node));
        if let Some(&step) = draft.steps.get(&Arc::as_ptr(node)).or_else(|| Some(&same_input()?.1))
        {
            return Ok(step);
        }
        if let Kind::Number(element) = node.kind {
            self.context.device().require(element)?;
        }
        let step = match &node.what {
            &What::Array { storage, layout, stored } => {
                let slot = Some(self.call.slot("expression", storage)?);
                draft.input(
                    node,
                    Place { slot, layout: layout.broadcast(draft.shape)? },
                    Step::Array(stored),
                )
            }
            &What::Index(axis) if axis + draft.axes < AXES => {
                return Err(invalid(format!(
                    "an index is along an axis that the shape {:?} lacks; a vector's is \
                     `Expr::column()`",
                    &draft.shape[AXES - draft.axes..]
                )));
            }
            &What::Index(axis) if i32::try_from(draft.shape[axis]).is_err() => {
                return Err(invalid(format!(
                    "an index up to {} does not fit i32",
                    draft.shape[axis]
                )));
            }
            &What::Index(axis) => draft.input(
                node,
                Place { slot: None, layout: indices_along(axis, draft.shape) },
                Step::Index,
            ),
            &What::Scalar(value) => {
                draft.scalars.push(value);
                draft.formula.push(Step::Scalar(node.kind))
            }
            What::Apply(function, operands) => {
                let operands =
                    operands.iter().map(|it| self.step_of(draft, it)).collect::<Result<_>>()?;
                draft.formula.push(Step::Apply { function, operands, result: node.kind })
            }
            What::OfRow(_, operand)
                if !operand.has_column && operand.shape.lengths[3] != draft.shape[3] =>
            {
                return Err(invalid(format!(
                    "a softmax or norm of shape {} cannot be broadcast to rows of {}",
                    operand.shape, draft.shape[3]
                )));
            }
            What::OfRow(fold, operand) => {
                let operand = self.step_of(draft, operand)?;
                draft.formula.push(Step::OfRow { fold: *fold, operand })
            }
            What::Reduced(reduction, operand) => {
                let stage = match self.reduced.get(&Arc::as_ptr(node)) {
                    Some(&stage) => stage,
                    None => self.reduce(node, *reduction, operand)?,
                };
                self.reduced.insert(Arc::as_ptr(node), stage);
                draft.result_of(stage, node.kind, node.shape)?
            }
        };
        draft.steps.insert(Arc::as_ptr(node), step);
        self.operations += 1;
        match () {
            () if self.operations > MOST_OPERATIONS => Err(invalid(too_many_operations())),
            () if draft.places.len() > MOST_ARRAYS => {
                Err(too_many(MOST_ARRAYS, "arrays and indices"))
            }
            () if draft.scalars.len() > MOST_SCALARS => Err(too_many(MOST_SCALARS, "scalars")),
            () => Ok(step),
        }
    }
}

fn too_many(limit: usize, what: &str) -> Error {
    invalid(format!("it has more than {limit} {what} in one kernel; evaluate a part of it first"))
}

fn is_same_input(first: &Node, second: &Node) -> bool {
    match (&first.what, &second.what) {
        (What::Index(first), What::Index(second)) => first == second,
        (What::Array { storage, layout, .. }, What::Array { storage: other, layout: its, .. }) => {
            ptr::eq(*storage, *other) && layout == its
        }
        _ => false,
    }
}

fn indices_along(axis: usize, shape: [usize; AXES]) -> Layout<AXES> {
    let strides = std::array::from_fn(|other| isize::from(other == axis));
    Layout { offset: 0, shape, strides, conjugate: false }
}

impl<'a> Draft<'a> {
    fn of(shape: Shape) -> Self {
        Self { shape: shape.lengths, axes: shape.axes, ..Self::default() }
    }

    fn input(&mut self, node: &Arc<Node<'a>>, place: Place, step: Step) -> usize {
        self.places.push(place);
        let step = self.formula.push(step);
        self.inputs.push((node.clone(), step));
        step
    }

    fn result_of(&mut self, stage: usize, kind: Kind, shape: Shape) -> Result<usize> {
        let layout = Layout::row_major(shape.lengths)?.broadcast(self.shape)?;
        self.earlier.push((self.places.len(), stage));
        self.places.push(Place { slot: Some(Slot::Scratch), layout });
        Ok(self.formula.push(Step::Array(kind)))
    }
}

impl Stage {
    fn plan(&self, planner: &mut Planner, results: &[Place], result: Place) {
        let mut values = self.values.clone();
        for &(place, stage) in &self.earlier {
            values.places[place].layout.offset = results[stage].layout.offset;
        }
        let Some(Reduction { fold, axis, finds_position }) = self.reduction else {
            return planner.assign(&values, self.result.0, result);
        };
        let kept = std::array::from_fn(|it| {
            if axis.is_none_or(|axis| axis == it) { 1 } else { self.shape[it] }
        });
        let layout = result.layout.reshaped(kept).expect("only lengths of 1 move");
        let result = Place { layout, ..result };
        planner.scoped(|planner| {
            let (totals, positions) = match finds_position {
                true => {
                    let kind = values.formula.kind(values.formula.result(true));
                    (planner.temporary(kind, kept), Some(result))
                }
                false => (result, None),
            };
            planner.fold(&values, Reducing { fold, shape: self.shape, axis, totals, positions });
        });
    }
}
