//! A plan's new programs are built on several threads.

use kilnblas::{Context, Matrix, Side, Triangle};

use crate::jobs::summary;
use crate::support::Sandbox;

#[test]
fn a_plans_programs_are_built_together_and_once_each() {
    const N: usize = 300;
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::new().unwrap();
        // Ones on and below the diagonal sum the rows above.
        let a = Matrix::from_slice(&ctx, [N, N], &vec![1.0_f32; N * N]).unwrap();
        let sums = Vec::from_iter((0..N * N).map(|at| (at / N + 1) as f32));
        let mut b = Matrix::from_slice(&ctx, [N, N], &sums).unwrap();
        ctx.trsm(Side::Left, 1.0, a.view().triangular(Triangle::Lower).unwrap(), &mut b).unwrap();
        assert!(b.to_vec().unwrap().iter().all(|&value| value == 1.0));
        summary(&ctx)
    });
    let has_cores = std::thread::available_parallelism().unwrap().get() > 1;
    let faults = if has_cores { "small-gpu no-pocl paired-builds" } else { "small-gpu no-pocl" };
    let report = sandbox.job("").faults(faults).checked();
    assert_eq!(report.driver["overlapping_builds"] != 0, has_cores, "{report:?}");
    assert_eq!(report.count("written"), sandbox.names().len() as u64);
    sandbox.job("").faults("small-gpu no-pocl").builds_nothing();
}
