//! trmm as a GPU plans it for a large triangle.

use super::{plan, run, upload};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::{Choice, Family};
use crate::kernels::level3::{Action, HalfMatrix, TriangleProblem};
use crate::problem::{GemmProblem, Triangle};

#[test]
fn a_large_triangle_multiplies_level_by_level() {
    // Six whole blocks and a part leave a short pair at two levels, and none at the first.
    let (order, columns) = (6 * 64 + 9, 2);
    let GemmProblem { a, b, .. } =
        GemmProblem::dense(ElementType::F32, [1, order, columns, order], [false; 2]).unwrap();
    let random = &mut fastrand::Rng::with_seed(1);
    let mut values = |count| Vec::from_iter((0..count).map(|_| f32::from(random.i8(-4..=4))));
    let (square, before) = (values(order * order), values(order * columns));
    for triangle in [Triangle::Lower, Triangle::Upper] {
        let problem = TriangleProblem {
            element: ElementType::F32,
            action: Action::Multiply,
            alpha: 2.0.into(),
            a: HalfMatrix { square: a, triangle },
            unit_diagonal: false,
            b,
        };
        let (device, plain) = (Device::simulated_gpu(), Choice::from(Family::PLAIN));
        let plan = plan(&device, &plain, 1 << 20, |planner| planner.apply_triangle(&problem));
        assert_eq!(plan.launches.len(), 7);
        let (a, b) = (upload(&square), upload(&before));
        run(&plan, &[&a.storage.buffer, &b.storage.buffer]).unwrap();

        let expected = (0..order * columns).map(|at| {
            let (row, column) = (at / columns, at % columns);
            let stored = if triangle == Triangle::Lower { 0..row + 1 } else { row..order };
            stored.map(|l| 2.0 * square[row * order + l] * before[l * columns + column]).sum()
        });
        assert_eq!(b.to_vec().unwrap(), expected.collect::<Vec<f32>>());
    }
}
