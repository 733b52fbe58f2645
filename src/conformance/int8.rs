//! Products of `i8`, by every kernel, against integer arithmetic on the host.

use half::f16;

use super::case::{Placement, place};
use super::{CONTEXT, is_simulated, plan, run, upload};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::Selection;
use crate::kernels::gemm::{Int8Kernel, Sample};
use crate::problem::{Finish, GemmProblem, Int8Problem};
use crate::{Activation, Batch, Error, Gemm, Matrix, Result, Vector};

const ROOMY: usize = 1 << 24;

fn problem(
    [batch, m, n, k]: [usize; 4],
    transposed: [bool; 3],
    placement: Placement,
) -> Int8Problem {
    let shapes = [[batch, m, k], [batch, k, n], [batch, m, n]];
    let of_c = if placement == Placement::Broadcast { Placement::Dense } else { placement };
    let [a, b, c] = [0, 1, 2]
        .map(|at| place(shapes[at], transposed[at], if at < 2 { placement } else { of_c }));
    Int8Problem { product: GemmProblem::new(ElementType::F32, a, b, c), finish: Finish::Sums }
}

/// By one kernel, or by whichever the planner takes.
fn check(device: &Device, kernel: Option<Int8Kernel>, problem: Int8Problem, scratch_limit: usize) {
    let [a, b, c] = [problem.product.a, problem.product.b, problem.product.c].map(|it| it.layout);
    let mut random = fastrand::Rng::with_seed(1);
    let [of_a, of_b] =
        [a, b].map(|it| Vec::from_iter((0..it.span().end.max(1)).map(|_| random.i8(..))));
    let mut expected = vec![i32::MIN; c.span().end];
    let arrays = (upload(&of_a), upload(&of_b), upload(&expected));
    let plan = plan(device, CONTEXT.selector(), scratch_limit, |planner| match kernel {
        Some(kernel) => assert!(planner.int8_product_by(&problem.rearranged(), kernel)),
        None => planner.int8_product(&problem),
    });
    run(&plan, &[&arrays.0.storage.buffer, &arrays.1.storage.buffer, &arrays.2.storage.buffer])
        .unwrap();
    for (matrix, i, j) in ndarray::indices(c.shape) {
        let pair = |l| [of_a[a.position([matrix, i, l])], of_b[b.position([matrix, l, j])]];
        let terms = (0..a.shape[2]).map(pair).map(|[x, y]| i32::from(x) * i32::from(y));
        expected[c.position([matrix, i, j])] = terms.sum();
    }
    assert!(arrays.2.to_vec().unwrap() == expected, "{kernel:?} {problem:?}");
}

fn check_kernel(device: &Device, kernel: Int8Kernel) {
    let [m, n, k]: [usize; 3] = match kernel {
        _ if is_simulated() => [9, 11, 37],
        Int8Kernel::Units(_) => [137, 267, 140],
        Int8Kernel::Dots { .. } => [137, 75, 100],
    };
    // This goes round any ring of stages.
    let long = if matches!(kernel, Int8Kernel::Units(_)) { 1104 } else { 48 };
    let thin = if is_simulated() { 5 } else { 37 };
    for (sizes, transposed, placement, scratch_limit) in [
        ([1, m, n.next_multiple_of(4), long], [false, true, false], Placement::Dense, 0),
        ([2, m, n, k], [false, false, false], Placement::Padded, ROOMY),
        ([2, m, n, k], [true, true, true], Placement::Unaligned, 80 * k.next_multiple_of(128)),
        ([2, 5, 3, 1], [true, false, false], Placement::Scattered, ROOMY),
        ([3, 7, 9, 32], [false, true, false], Placement::Broadcast, ROOMY),
        ([2, 1, thin, 531], [false, true, false], Placement::Dense, ROOMY),
        ([1, thin, 2, 528], [false, true, false], Placement::Dense, 0),
    ] {
        check(device, Some(kernel), problem(sizes, transposed, placement), scratch_limit);
    }
}

#[test]
fn every_kernel_of_the_device_is_exact() {
    let any = problem([1, 64, 64, 64], [false; 3], Placement::Dense).product;
    for kernel in CONTEXT.selector().int8_kernels(&any).into_iter().chain([Int8Kernel::PORTABLE]) {
        check_kernel(CONTEXT.device(), kernel);
    }
}

#[test]
fn so_are_those_of_a_modest_gpu() {
    check_kernel(&Device::simulated_gpu(), Int8Kernel::PORTABLE);
}

#[test]
fn no_scratch_and_no_k_are_no_obstacle() {
    for sizes in [[2, 9, 7, 33], [1, 3, 5, 0]] {
        check(CONTEXT.device(), None, problem(sizes, [false; 3], Placement::Unaligned), 0);
    }
}

#[test]
fn a_dot_product_instruction_is_checked_against_the_right_answer() {
    let problem = problem([1, 4, 4, 512], [false, true, false], Placement::Dense);
    let device = Device::simulated_gpu();
    let mut plan = plan(&device, CONTEXT.selector(), 0, |planner| {
        assert!(planner.int8_product_by(&problem, Int8Kernel::Dots { is_native: true }));
    });
    let sample = plan.launches[0].spec.vendor_kernel().unwrap().sample(&device);
    let Some(Sample::Bytes { before, after, launch }) = sample else { panic!("it has no sample") };
    let arrays = before.each_ref().map(|bytes| upload::<i8>(bytemuck::cast_slice(bytes)));
    (plan.launches, plan.skips_vetting) = (vec![launch], true);
    run(&plan, &arrays.each_ref().map(|array| &array.storage.buffer)).unwrap();
    assert!(
        before[2] != after && bytemuck::cast_slice::<i8, u8>(&arrays[2].to_vec().unwrap()) == after
    );
}

#[test]
fn the_longest_k_is_exact_and_a_longer_one_is_refused() -> Result<()> {
    let k = 131_071;
    let a = Matrix::from_slice(&CONTEXT, [1, k + 1], &vec![i8::MIN; k + 1])?;
    let mut c = Matrix::from_slice(&CONTEXT, [1, 1], &[7])?;
    let error = CONTEXT.gemm_i8(&a, a.t(), &mut c).unwrap_err();
    assert!(
        matches!(error, Error::InvalidArgument { .. }) && error.to_string().contains("131071"),
        "{error}"
    );
    assert_eq!(c.to_vec()?, [7]);
    let longest = a.view().slice(1, ..k)?;
    CONTEXT.gemm_i8(longest, longest.t(), &mut c)?;
    assert_eq!(c.to_vec()?, [2_147_467_264]);
    Ok(())
}

#[test]
fn sums_are_scaled_by_row_and_column_before_the_epilogue() -> Result<()> {
    let [batch, m, n, k] = if is_simulated() { [2, 8, 12, 16] } else { [2, 136, 264, 48] };
    let mut random = fastrand::Rng::with_seed(2);
    let [a, b] = [batch * m, n].map(|lines| Vec::from_iter((0..lines * k).map(|_| random.i8(..))));
    // With powers of two, the result is rounded only as it is stored.
    let [rows, columns] =
        [m, n].map(|count| Vec::from_iter((0..count).map(|_| 0.5_f32.powi(random.i32(3..7)))));
    let bias = Vec::from_iter((0..n).map(|j| f16::from_f32(j as f32 - 9.0)));
    let (left, right) = (
        Batch::from_slice(&CONTEXT, [batch, m, k], &a)?,
        Matrix::from_slice(&CONTEXT, [n, k], &b)?,
    );
    let (row_scales, column_scales, added) = (upload(&rows), upload(&columns), upload(&bias));
    let gemm = Gemm::<f16>::quantized(&left, &row_scales, right.t(), &column_scales);
    let gemm = gemm.alpha(2.0).beta(-1.0).bias(&added).activation(Activation::Relu);
    for transposed in [false, true] {
        let layout = place([batch, m, n], transposed, Placement::Dense);
        let mut c = upload(&vec![f16::from_f32(3.0); layout.len()]);
        gemm.run(&CONTEXT, c.strided_mut(0, layout.shape, layout.strides)?)?;
        let found = c.to_vec()?;
        for (matrix, i, j) in ndarray::indices(layout.shape) {
            let terms =
                (0..k).map(|l| f64::from(a[(matrix * m + i) * k + l]) * f64::from(b[j * k + l]));
            let scaled = 2.0 * terms.sum::<f64>() * f64::from(rows[i] * columns[j]);
            let right = f16::from_f32((scaled - 3.0 + bias[j].to_f64()).max(0.0) as f32);
            assert_eq!(found[layout.position([matrix, i, j])], right, "{transposed} {i} {j}");
        }
    }
    let (short, mut c) =
        (Vector::zeros(&CONTEXT, [m - 1])?, Batch::<f32>::zeros(&CONTEXT, [batch, m, n])?);
    let error =
        Gemm::<f32>::quantized(&left, &short, right.t(), &column_scales).run(&CONTEXT, &mut c);
    assert!(error.unwrap_err().to_string().contains("row_scales"));
    Ok(())
}
