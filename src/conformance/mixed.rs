//! Products of f32 with a factor that is stored in a half type.

use half::{bf16, f16};

use super::case::{Placement, place};
use super::{CONTEXT, is_simulated, run, upload};
use crate::capabilities::Device;
use crate::element::{Element, ElementType};
use crate::kernels::gemm::{Arithmetic, Choice, Family, plan_product};
use crate::layout::Layout;
use crate::problem::GemmProblem;
use crate::select::Selector;
use crate::tuning::Table;
use crate::{Activation, Gemm, Matrix, Precision, Vector, Workload};

/// Whole numbers, whose sums are exact. Those of f32 have more bits than a half type.
fn fill<T: Element>(layout: Layout<3>, random: &mut fastrand::Rng) -> Vec<T> {
    let most = if T::TYPE == ElementType::F32 { 5000 } else { 3 };
    let mut values = vec![T::narrow(f64::NAN.into()); layout.span().end];
    for position in layout.positions() {
        values[position] = T::narrow(f64::from(random.i32(-most..=most)).into());
    }
    values
}

fn check<A: Element, B: Element>(
    device: &Device,
    choice: Choice,
    [m, n, k]: [usize; 3],
    transposed: [bool; 2],
    placement: Placement,
) {
    let [a, b, c] =
        [([2, m, k], transposed[0]), ([2, k, n], transposed[1] || n == 1), ([2, m, n], false)]
            .map(|(shape, transposed)| place(shape, transposed, placement));
    let random = &mut fastrand::Rng::with_seed(1);
    let (of_a, of_b) = (fill::<A>(a, random), fill::<B>(b, random));
    let narrowed = [A::TYPE, B::TYPE].map(|it| (it != ElementType::F32).then_some(it));
    let problem = GemmProblem { narrowed, ..GemmProblem::new(ElementType::F32, a, b, c) };
    let plan = plan_product(device, &problem.normalised().unwrap(), choice, 1 << 24).unwrap();
    let arrays = (upload(&of_a), upload(&of_b), upload(&vec![f32::NAN; c.span().end]));
    run(&plan, &[&arrays.0.storage.buffer, &arrays.1.storage.buffer, &arrays.2.storage.buffer])
        .unwrap();
    let found = arrays.2.to_vec().unwrap();
    for (matrix, i, j) in ndarray::indices([2, m, n]) {
        let term =
            |l| of_a[a.position([matrix, i, l])].widen() * of_b[b.position([matrix, l, j])].widen();
        let sum: f64 = (0..k).map(|l| term(l).re).sum();
        assert_eq!(f64::from(found[c.position([matrix, i, j])]), sum, "{choice:?} {problem:?}");
    }
}

fn families(device: &Device) -> Vec<Family> {
    Selector::with_table(device, &Table::for_device(device), false)
        .families(Arithmetic::ieee(ElementType::F32))
}

#[test]
fn every_family_of_the_device_widens_either_factor() {
    let (device, k) = (CONTEXT.device(), if is_simulated() { 24 } else { 200 });
    let mut families = families(device);
    if device.is_cpu() || is_simulated() {
        // The last of each kind is its smallest.
        families.reverse();
        families.dedup_by_key(|family| std::mem::discriminant(family));
    }
    for family in families {
        let n = if family == Family::GEMV { 1 } else { 24 };
        let splits = if family == Family::PLAIN { 1 } else { 2 };
        let repacking = Choice { family, splits, repack: true };
        for transposed in [[false, true], [true, false]] {
            check::<f32, f16>(device, family.into(), [40, n, k], transposed, Placement::Padded);
            check::<bf16, f32>(device, repacking, [19, n, k + 1], transposed, Placement::Unaligned);
        }
    }
}

#[test]
fn so_do_the_families_of_gpus() {
    for device in [Device::simulated_gpu(), Device::simulated_mali()] {
        let tiles = families(&device)
            .into_iter()
            .filter(|it| matches!(it, Family::Tiled(_) | Family::Direct(_)));
        let family = tiles.min_by_key(|it| it.tile(&device, ElementType::F32)).unwrap();
        let choice = Choice { repack: true, ..family.into() };
        check::<f16, bf16>(&device, choice, [19, 9, 21], [false; 2], Placement::Unaligned);
    }
    for transposed in [[false; 2], [true; 2]] {
        let (device, gemv) = (Device::simulated_gpu(), Family::GEMV.into());
        check::<f16, f32>(&device, gemv, [16, 1, 600], transposed, Placement::Dense);
    }
}

#[test]
fn the_public_call_has_the_usual_epilogue_and_no_lowered_precision() -> crate::Result<()> {
    let x = Matrix::from_slice(&CONTEXT, [1, 2], &[100_001.0_f32, 0.5])?;
    let weights = Matrix::from_slice(&CONTEXT, [2, 2], &[1.0, 2.0, -3.0, 4.0].map(f16::from_f32))?;
    let bias = Vector::from_slice(&CONTEXT, [2], &[0.25_f32, 1.0])?;
    let mut y = Matrix::from_slice(&CONTEXT, [1, 2], &[8.0_f32, 8.0])?;
    let gemm = Gemm::mixed(&x, weights.t()).beta(1.0).bias(&bias).activation(Activation::Relu);
    gemm.precision(Precision::Tf32).run(&CONTEXT, &mut y)?;
    assert_eq!(y.to_vec()?, [100_010.25, 0.0]);
    let plan = CONTEXT.explain(&Workload::routine("gemv_mixed", ElementType::F16, 64, 64, 0)?)?;
    assert!(
        plan.scratch_bytes == 0 && plan.launches[0].name.starts_with("gemv"),
        "{}",
        plan.kernel
    );
    Ok(())
}
