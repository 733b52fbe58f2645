//! A large merge of divide and conquer on a GPU: `cl/solvers/secular.cl`, which has the data's order.

use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::problem::Slot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Roots,
    CorrectedZ,
    /// Vectors in this real type.
    Vectors(ElementType),
}

/// A secular equation at the start of a buffer of f64.
#[derive(Clone, Copy, Debug)]
pub struct Secular {
    pub numbers: Slot,
    pub poles: usize,
    pub is_squared: bool,
}

/// Dense columns at the start of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct SecularVectors {
    pub element: ElementType,
    pub columns: Slot,
    pub count: usize,
    pub length: usize,
    pub is_left: bool,
    pub rotations: usize,
}

impl Planner<'_> {
    /// Appends the roots and the corrected z to the equation.
    pub fn solve_secular(&mut self, equation: &Secular) {
        for task in [Task::Roots, Task::CorrectedZ] {
            self.secular(task, equation, equation.numbers, equation.poles, [0; 3]);
        }
    }

    pub fn secular_vectors(&mut self, equation: &Secular, vectors: &SecularVectors) {
        let SecularVectors { element, columns, count, length, is_left, rotations } = *vectors;
        let sizes = [is_left.into(), length, rotations];
        self.secular(Task::Vectors(element), equation, columns, count, sizes);
    }

    fn secular(
        &mut self,
        task: Task,
        equation: &Secular,
        output: Slot,
        groups: usize,
        sizes: [usize; 3],
    ) {
        let kernel = self.solver_kernel(Kind::Secular(task), ElementType::F64);
        let launch = kernel.launch(groups).buffer(equation.numbers).buffer(output);
        let sizes = [equation.poles, equation.is_squared.into()].into_iter().chain(sizes);
        self.push(sizes.fold(launch, |launch, size| launch.value(size as i32)));
    }
}
