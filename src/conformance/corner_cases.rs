//! Inputs that have broken other libraries, through the selector and the public calls.

use half::f16;

use super::case::{Case, Data, Placement};
use super::{CONTEXT, is_refused, is_simulated};
use crate::kernels::gemm::Arithmetic;
use crate::{Batch, Context, ElementType, Gemm, Matrix, Vector};

fn each_type() -> impl Iterator<Item = Arithmetic> {
    ElementType::ALL.iter().copied().filter(|&element| !is_refused(element)).map(Arithmetic::ieee)
}

#[test]
fn a_zero_alpha_or_an_empty_sum_only_scales_c() {
    for arithmetic in each_type() {
        for n in [1, 3, 17] {
            let scaling = Case {
                beta: 2.0.into(),
                data: Data::Poison,
                ..Case::new(arithmetic, [2, 7, n, 0])
            };
            scaling.check();
            Case { alpha: 0.0.into(), sizes: [1, 7, n, 5], ..scaling }.check();
            Case { alpha: 0.0.into(), beta: 0.0.into(), sizes: [1, 7, n, 5], ..scaling }.check();
        }
        for sizes in [[1, 0, 2, 3], [1, 2, 0, 3], [0, 2, 2, 2]] {
            Case::new(arithmetic, sizes).check();
        }
    }
}

#[test]
fn the_selectors_choices_are_exact_on_either_side_of_its_thresholds() {
    let mut random = fastrand::Rng::with_seed(7);
    let (count, largest) = if is_simulated() { (12, 4) } else { (300, 7) };
    let placements = [
        Placement::Dense,
        Placement::Dense,
        Placement::Padded,
        Placement::Unaligned,
        Placement::Scattered,
    ];
    for _ in 0..count {
        let mut size = |largest: u32| {
            ((random.usize(2..=3) << random.u32(0..=largest)) / 2 + random.usize(0..=2)).max(2) - 1
        };
        let sizes = [size(1), size(largest), size(largest), size(largest + 2)];
        Case {
            transposed: [(); 3].map(|()| random.bool()),
            placements: [random.choice(placements).unwrap(); 3],
            beta: random.choice([0.0, 1.0]).unwrap().into(),
            scratch_limit: random.choice([0, 20_000, 1 << 26, 1 << 26]).unwrap(),
            ..Case::new(Arithmetic::ieee(ElementType::F32), sizes)
        }
        .check();
    }
}

#[test]
fn a_long_gram_product_stays_within_little_scratch() {
    let [side, k] = if is_simulated() { [6, 301] } else { [40, 21_001] };
    for element in [ElementType::F32, ElementType::F16] {
        let case = Case::new(Arithmetic::ieee(element), [1, side, side, k]);
        Case { transposed: [false, true, false], scratch_limit: 1 << 18, ..case }.check();
    }
}

#[test]
fn half_products_are_summed_in_f32() {
    let dot = |x: &[f32], y: &[f32]| {
        let vector = |values: &[f32]| {
            let values: Vec<f16> = values.iter().copied().map(f16::from_f32).collect();
            Matrix::from_slice(&CONTEXT, [1, values.len()], &values).unwrap()
        };
        let mut result = Matrix::<f16>::zeros(&CONTEXT, [1, 1]).unwrap();
        CONTEXT.gemm(1.0, &vector(x), vector(y).view().t(), 0.0, &mut result).unwrap();
        result.to_vec().unwrap()[0].to_f32()
    };
    assert_eq!(dot(&[1.0; 4096], &[1.0; 4096]), 4096.0);
    assert_eq!(dot(&[60000.0, 60000.0, -60000.0], &[1.0; 3]), 60000.0);
}

#[test]
fn views_replace_flags_and_increments() -> crate::Result<()> {
    let context = &*CONTEXT;
    let a = Matrix::from_slice(context, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
    let b = Matrix::from_slice(context, [2, 2], &[5.0, 6.0, 7.0, 8.0])?;
    let mut c = Matrix::zeros(context, [2, 2])?;
    context.gemm(1.0, a.view().step(0, -1)?, &b, 0.0, &mut c)?;
    assert_eq!(c.to_vec()?, [43.0, 50.0, 19.0, 22.0]);

    let mut y = Vector::zeros(context, [2])?;
    context.gemv(1.0, &a, a.view().row(0)?.element(1)?.broadcast([2])?, 0.0, &mut y)?;
    assert_eq!(y.to_vec()?, [6.0, 14.0]);
    let first_row = a.view().row(0)?;
    context.gemv(1.0, first_row.into_column().t(), first_row, 0.0, y.view_mut().slice(0, 1..)?)?;
    assert_eq!(y.to_vec()?, [6.0, 5.0]);
    Ok(())
}

#[test]
fn batches_share_whichever_operand_is_single() -> crate::Result<()> {
    let context = &*CONTEXT;
    let pair =
        Batch::from_slice(context, [2, 2, 2], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
    let (first, second) = (pair.view().matrix(0)?, pair.view().matrix(1)?);
    let mut c = Batch::zeros(context, [2, 2, 2])?;
    Gemm::new(&pair, second).bias_per_row(first.row(0)?).run(context, &mut c)?;
    assert_eq!(c.to_vec()?, [20.0, 23.0, 45.0, 52.0, 68.0, 79.0, 93.0, 108.0]);
    context.gemm(1.0, first, &pair, 0.0, &mut c)?;
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0, 19.0, 22.0, 43.0, 50.0]);

    let mut y = Matrix::zeros(context, [2, 2])?;
    context.gemv_batched(1.0, &pair, first, 0.0, &mut y)?;
    assert_eq!(y.to_vec()?, [5.0, 11.0, 39.0, 53.0]);
    context.gemv_batched(1.0, first, second, 0.0, &mut y)?;
    assert_eq!(y.to_vec()?, [17.0, 39.0, 23.0, 53.0]);
    context.gemv_batched(1.0, &pair, first.row(0)?, 0.0, &mut y)?;
    assert_eq!(y.to_vec()?, [5.0, 11.0, 17.0, 23.0]);
    Ok(())
}

#[test]
fn offsets_past_32_bits_are_right() -> crate::Result<()> {
    // Past 2^31 elements and 2^32 bytes, or where no buffer may be so large, at the end of the
    // largest. Its odd length needs a narrow fill.
    let most = CONTEXT.device().max_allocation.min(CONTEXT.device().memory / 2) as usize / 2;
    let far = most.min((1 << 31) + 16) - 8;
    let mut huge = Vector::<f16>::unfilled(&CONTEXT, [far + 3])?;
    let a = Matrix::from_slice(&CONTEXT, [2, 2], &[1.0, 2.0, 3.0, 4.0].map(f16::from_f32))?;
    let (shape, strides) = ([2, 2], [far as isize, 1]);
    CONTEXT.gemm(1.0, &a, &a, 0.0, huge.strided_mut(0, shape, strides)?)?;
    let (square, mut c) =
        (huge.strided(0, shape, strides)?, Matrix::<f32>::zeros(&CONTEXT, shape)?);
    Gemm::new(square, square.t()).run(&CONTEXT, &mut c)?;
    assert_eq!(c.to_vec()?, [149.0, 325.0, 325.0, 709.0]);
    Gemm::new(square, square.block(1.., ..)?.t()).run(&CONTEXT, c.view_mut().block(.., ..1)?)?;
    assert_eq!(c.to_vec()?, [325.0, 325.0, 709.0, 709.0]);
    CONTEXT.queue().clear(&huge.storage.buffer)?;
    assert_eq!(huge.strided(0, shape, strides)?.to_vec()?, [f16::ZERO; 4]);
    Ok(())
}

#[test]
fn misuse_is_named_and_changes_nothing() -> crate::Result<()> {
    let context = &*CONTEXT;
    let wide = Matrix::<f32>::zeros(context, [2, 3])?;
    let foreign = Matrix::zeros(&Context::new()?, [3, 2])?;
    let (three, batch) = (Vector::zeros(context, [3])?, Batch::zeros(context, [3, 3, 2])?);
    let mut c = Matrix::from_slice(context, [2, 2], &[7.0_f32; 4])?;
    let failures = [
        (context.gemm(1.0, &wide, &wide, 0.0, &mut c), "`b`: a is 2x3"),
        (context.gemm(1.0, wide.view().t(), &wide, 0.0, &mut c), "`c`: the product is 3x3"),
        (context.gemm(1.0, &wide, &foreign, 0.0, &mut c), "`b`: it belongs to another context"),
        (context.gemm(1.0, &wide, &batch, 0.0, &mut c), "`b`: it has 3 matrices"),
        (context.gemv(1.0, wide.view().t(), &three, 0.0, c.view_mut().row(0)?), "`x`: a is 3x2"),
        (Gemm::new(&wide, wide.view().t()).bias(&three).run(context, &mut c), "`bias`: it has 3"),
        (Matrix::<f32>::zeros(context, [1 << 40, 1 << 40]).map(drop), "too large"),
        (Matrix::<f32>::zeros(context, [1 << 30, 1 << 30]).map(drop), "largest allocation"),
        (c.strided_mut(0, [2, 2], [1, 1]).map(drop), "overlap"),
    ];
    for (outcome, expected) in failures {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(c.to_vec()?, [7.0; 4]);
    Ok(())
}

/// A GPU's work-group takes many of them at a time.
#[test]
fn a_batch_of_small_matrices_is_transposed() {
    let ([count, rows, columns], values) =
        ([70, 3, 5], Vec::from_iter((0..1050).map(|it| it as f32)));
    let a = Batch::from_slice(&CONTEXT, [count, rows, columns], &values).unwrap();
    let mut b = Batch::zeros(&CONTEXT, [count, columns, rows]).unwrap();
    CONTEXT.copy(a.view().t(), &mut b).unwrap();
    assert_eq!(b.view().t().to_vec().unwrap(), values);
}
