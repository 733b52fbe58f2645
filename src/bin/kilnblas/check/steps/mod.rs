//! The list of steps. Each checks one routine or family in one type.
//!
//! A new routine joins as a function of a [`Tester`], and a row in [`routines`].

mod blas;
mod elementwise;
mod expressions;
mod narrow;
mod products;
mod reductions;
mod rotations;
mod solvers;
mod speed;
mod step;
mod tester;

pub use step::Step;

use kilnblas::{BlasElement, Complex32, Complex64, Context, RealElement, bf16, f16};

use crate::bench::number::Number;
#[cfg(doc)]
use tester::Tester;

/// The families come first, so that the routines run as they will from now on, after any ban.
pub fn all(context: &Context) -> Vec<Step> {
    let families = context.kernel_families().into_iter().map(products::family_step);
    let mut steps: Vec<_> = families.chain(routines()).chain(speed::steps()).collect();
    steps.retain(|step| step.can_run_on(context.device()));
    steps
}

fn routines() -> impl Iterator<Item = Step> {
    let groups = [
        in_any_type::<f16>(),
        in_any_type::<bf16>(),
        in_real_type::<f32>(),
        in_real_type::<f64>(),
        in_blas_type::<Complex32>(),
        in_blas_type::<Complex64>(),
        elementwise::half_steps(),
        elementwise::conversion_steps(),
        products::wide_output_steps(),
        narrow::steps(),
        reductions::wide_dot_steps(),
        vec![
            Step::new::<f64>("solve_refined", solvers::refined::<f64>),
            Step::new::<Complex64>("solve_refined", solvers::refined::<Complex64>),
        ],
    ];
    groups.into_iter().flatten()
}

fn in_any_type<T: Number<Scalar: Number>>() -> Vec<Step> {
    let mut steps = blas::product_steps::<T>();
    steps.push(Step::new::<T>("gemm_fused", products::fused::<T>));
    steps.extend(elementwise::steps::<T>());
    steps.push(Step::new::<T>("expression", expressions::elementwise::<T>));
    steps
}

fn in_blas_type<T: Number + BlasElement<Real: Number>>() -> Vec<Step> {
    let mut steps = in_any_type::<T>();
    steps.extend(blas::steps::<T>());
    steps.extend(blas::solver_steps::<T>());
    steps.extend(solvers::steps::<T>());
    steps.extend([
        Step::new::<T>("rotg", rotations::rotg::<T>),
        Step::new::<T>("sum", reductions::sum::<T>),
        Step::new::<T>("sum_axis", expressions::sums::<T>),
        Step::new::<T>("row_sums", |tester| reductions::line_sums::<T>(tester, true)),
        Step::new::<T>("column_sums", |tester| reductions::line_sums::<T>(tester, false)),
    ]);
    if T::TYPE.is_complex() {
        steps.push(Step::new::<T>("dotu", reductions::dotu::<T>));
        steps.push(Step::new::<T>("geru", elementwise::geru::<T>));
    }
    steps
}

fn in_real_type<T: Number + RealElement>() -> Vec<Step> {
    let mut steps = in_blas_type::<T>();
    steps.extend([
        Step::new::<T>("rotm", rotations::rotm::<T>),
        Step::new::<T>("rotmg", rotations::rotmg::<T>),
        Step::new::<T>("argmax", expressions::argmax::<T>),
        Step::new::<T>("softmax", expressions::softmax::<T>),
        Step::new::<T>("min", |tester| reductions::extreme::<T>(tester, true)),
        Step::new::<T>("max", |tester| reductions::extreme::<T>(tester, false)),
    ]);
    steps
}

#[cfg(test)]
mod tests {
    use kilnblas::{ElementType, Workload};

    #[test]
    fn every_routine_that_the_library_names_has_a_step() {
        const SECOND_NAMES: [&str; 2] = ["omatcopy", "gemmtr"];
        let refusal = Workload::routine("?", ElementType::F32, 1, 1, 1).unwrap_err().to_string();
        let names: Vec<_> = refusal.split_once("; use ").unwrap().1.split(", ").collect();
        assert!(names.contains(&"trsm"), "{refusal}");
        let steps: Vec<_> = super::routines().collect();
        for name in names.into_iter().filter(|name| !SECOND_NAMES.contains(name)) {
            assert!(
                steps.iter().any(|step| step.subject.name == name),
                "`kilnblas check` lacks {name}"
            );
        }
    }
}
