//! How each precision treats the edges of f32's range, as `docs/gemm.md` promises.

use super::CONTEXT;
use crate::array::Matrix;
use crate::element::ElementType;
use crate::kernels::gemm::{Arithmetic, Family, plan_product};
use crate::problem::{GemmProblem, Precision};

/// `x y` for each pair, as the diagonal of an outer product, from each kernel of that precision.
fn products(precision: Precision, pairs: &[(f32, f32)]) -> Vec<Vec<f32>> {
    let (count, element) = (pairs.len(), ElementType::F32);
    let (xs, ys): (Vec<f32>, Vec<f32>) = pairs.iter().copied().unzip();
    let [a, b] = [xs, ys].map(|values| Matrix::from_slice(&CONTEXT, [1, count], &values).unwrap());
    let c = Matrix::<f32>::zeros(&CONTEXT, [count, count]).unwrap();
    let dense = GemmProblem::dense(element, [1, count, count, 1], [false; 2]).unwrap();
    let problem = GemmProblem { precision, ..dense }.normalised().unwrap();
    let mut families = CONTEXT.selector().families(Arithmetic { element, precision });
    families.retain(|family| family.is_vendor_specific() || *family == Family::PLAIN);
    let run = |family: Family| {
        let plan = plan_product(CONTEXT.device(), &problem, family.into(), 1 << 20).unwrap();
        super::run(&plan, &[&a.storage.buffer, &b.storage.buffer, &c.storage.buffer]).unwrap();
        c.view().diagonal().to_vec().unwrap()
    };
    families.into_iter().map(run).collect()
}

#[test]
fn infinities_nan_and_extreme_values_survive_every_mode() {
    let (infinity, third) = (f32::INFINITY, 1.0_f32 / 3.0);
    let pairs = [
        (infinity, third),
        (-2.0, infinity),
        (infinity, -infinity),
        (infinity, 0.0),
        (f32::from_bits(0x7f80_0001), 1.0),
        (f32::MAX, 0.5),
        (1e30, 1e30),
        (third * 2_f32.powi(-110), third * 2_f32.powi(100)),
    ];
    for (precision, tolerance) in
        [(Precision::Ieee, 0.0), (Precision::Tf32, 1e-3), (Precision::Split, 1e-6)]
    {
        for results in products(precision, &pairs) {
            for (&(x, y), actual) in pairs.iter().zip(results) {
                let exact = x * y;
                let agree = actual == exact
                    || actual.is_nan() && exact.is_nan()
                    || (actual / exact - 1.0).abs() <= tolerance;
                assert!(agree, "{precision}: {x} * {y} gave {actual}");
            }
        }
    }
}
