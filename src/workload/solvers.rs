//! The solvers, called on operands that have sizes and no data.

use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::solvers::{Factors, Form, LeastSquaresProblem, Method, Panel};
use crate::layout::Layout;
use crate::problem::{Operand, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Factor(Method),
    Inverse,
    Solve,
    LeastSquares,
}

impl Solver {
    /// The shapes of A, and of the other matrix if there is one.
    pub fn shapes(self, [m, n, k]: [usize; 3]) -> [[usize; 2]; 2] {
        match self {
            Self::Factor(Method::Cholesky) | Self::Inverse => [[m, m]; 2],
            Self::Factor(_) => [[m, n]; 2],
            Self::Solve => [[m, m], [m, n]],
            Self::LeastSquares => [[m, n], [m.max(n), k]],
        }
    }

    pub fn append(self, planner: &mut Planner, element: ElementType, [a, b]: [Operand; 2]) {
        let [count, rows, columns] = a.layout.shape;
        let row_each = |length: usize| {
            let (shape, strides) = ([count, 1, length], [length as isize, 0, 1]);
            Operand {
                slot: Slot::Operand(2),
                layout: Layout { offset: 0, shape, strides, conjugate: false },
            }
        };
        let stored = Panel {
            element,
            a,
            record: row_each(rows.min(columns)),
            status: row_each(1),
            first: 0,
        };
        let method = if let Self::Factor(method) = self { method } else { Method::Lu };
        let factors = Factors { method, stored };
        if self != Self::LeastSquares {
            planner.factor(&factors);
        }
        match self {
            Self::Factor(_) => {}
            Self::Inverse => planner.inverse(&factors, b),
            Self::Solve => planner.apply_factors(&factors, Form::INVERSE, b),
            Self::LeastSquares => {
                let ([given, x], residuals) =
                    ([rows, columns].map(|it| b.split_rows(it)[0]), row_each(b.layout.shape[2]));
                let problem =
                    LeastSquaresProblem { element, a, taus: None, b: given, work: b, x, residuals };
                planner.least_squares(&problem);
                planner.find_dependence(element, problem.r(), rows.max(columns), stored.status);
            }
        }
    }
}
