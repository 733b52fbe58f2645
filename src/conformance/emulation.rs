//! Emulated products, forced: on the portable kernels everywhere, and on a device's matrix units.
//! The reference has twice the precision of f64.

use num_complex::{Complex32, Complex64};

use super::case::{Placement, place};
use super::{CONTEXT, is_refused, is_simulated, plan, run, upload};
use crate::element::{Element, ElementType};
use crate::kernels::gemm::{Choice, Family};
use crate::kernels::{Plan, Planner, Selection};
use crate::problem::{GemmProblem, Precision, Triangle};
use crate::select::Selector;
use crate::tuning::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Data {
    Normal,
    Positive,
    /// The second half of each sum all but takes the first back.
    Cancelling,
    /// Normal, with A's rows and B's columns scaled over 2^±40, and some of them zero.
    ScaledLines,
    /// Half of the elements are zero, which only the product of magnitudes can vouch for.
    HalfZero,
    /// One large element leaves each line's others so small that f64 needs every modulus,
    /// and halves do not serve.
    Spiked,
    /// Normal, with each element scaled over 2^±40.
    ScaledElements,
    /// A's columns are scaled over 2^±40, and B's rows undo that.
    ScaledDepth,
    /// Normal but for one element of A.
    With(f64),
}

/// The rows of A and the columns of B, each of k elements.
fn factors<T: Element>(data: Data, [m, n, k]: [usize; 3]) -> [Vec<T>; 2] {
    let mut random = fastrand::Rng::with_seed(7);
    let power = |random: &mut fastrand::Rng| 2_f64.powi(random.i32(-40..=40));
    let by_depth = Vec::from_iter((0..k).map(|_| power(&mut random)));
    let mut factor = |side: usize, lines: usize| {
        let mut values: Vec<Complex64> = Vec::new();
        for line in 0..lines {
            let of_line = if line == 2 { 0.0 } else { power(&mut random) };
            for (l, of_depth) in by_depth.iter().enumerate() {
                let radius = (-2.0 * (1.0 - random.f64()).ln()).sqrt();
                let normal = Complex64::from_polar(radius, std::f64::consts::TAU * random.f64());
                values.push(match data {
                    Data::Positive => Complex64::new(random.f64(), random.f64()),
                    Data::Cancelling if l >= k / 2 => {
                        values[values.len() - k / 2] * [1.0, -1.0][side] + normal * 1e-6
                    }
                    Data::ScaledLines => normal * of_line,
                    Data::HalfZero if l > 3 && random.bool() => Complex64::ZERO,
                    Data::Spiked if l == side => {
                        (5.0 * ((k * T::TYPE.parts()) as f64).sqrt()).into()
                    }
                    Data::ScaledElements => normal * power(&mut random),
                    Data::ScaledDepth => normal * of_depth.powi([1, -1][side]),
                    Data::With(value) if [side, line, l] == [0, 1, 3] => value.into(),
                    _ => normal,
                });
            }
        }
        values.into_iter().map(T::narrow).collect()
    };
    [factor(0, m), factor(1, n)]
}

/// A sum of products as a high and a low part, by Ogita, Rump and Oishi's method.
fn exact_sum(pairs: impl Iterator<Item = [f64; 2]>) -> [f64; 2] {
    pairs.fold([0.0; 2], |[high, low], [x, y]| {
        let product = x * y;
        let (sum, lost) = (high + product, x.mul_add(y, -product));
        let taken = sum - high;
        [sum, low + lost + ((high - (sum - taken)) + (product - taken))]
    })
}

/// For each element, its two parts and its sum of |a| |b|.
fn reference<T: Element>([a, b]: &[Vec<T>; 2], k: usize) -> Vec<([[f64; 2]; 2], f64)> {
    let [a, b] = [a, b].map(|it| Vec::from_iter(it.iter().map(|x| (x.widen(), x.widen().norm()))));
    let element = |row: &[(Complex64, f64)], column: &[(Complex64, f64)]| {
        let pairs = || row.iter().zip(column).map(|(x, y)| (x.0, y.0));
        let parts = match T::TYPE.is_complex() {
            false => [exact_sum(pairs().map(|(x, y)| [x.re, y.re])), [0.0; 2]],
            true => [
                exact_sum(pairs().flat_map(|(x, y)| [[x.re, y.re], [-x.im, y.im]])),
                exact_sum(pairs().flat_map(|(x, y)| [[x.re, y.im], [x.im, y.re]])),
            ],
        };
        (parts, row.iter().zip(column).map(|(x, y)| x.1 * y.1).sum())
    };
    a.chunks(k).flat_map(|row| b.chunks(k).map(move |column| element(row, column))).collect()
}

fn worst_error<T: Element>(found: &[T], reference: &[([[f64; 2]; 2], f64)]) -> f64 {
    let errors = found.iter().zip(reference).map(|(found, ([re, im], size))| {
        let found = found.widen();
        let error = (found.re - re[0] - re[1]).hypot(found.im - im[0] - im[1]);
        // With its sign cleared, NaN is the largest.
        if error == 0.0 { 0.0 } else { (error / size).abs() }
    });
    errors.max_by(f64::total_cmp).unwrap()
}

/// Emulates everything by one family. Its ordinary products leave k whole, as large ones do.
struct Forcing(Family);

impl Selection for Forcing {
    fn offer(&self, problem: &GemmProblem, accept: &mut dyn FnMut(Choice) -> bool) -> bool {
        // On a CPU, the plain family is the quickest to compile.
        !CONTEXT.device().is_cpu()
            && CONTEXT.selector().offer(problem, &mut |choice| accept(choice.family.into()))
    }

    fn emulators(&self, _: &GemmProblem, _: [usize; 3]) -> Vec<Family> {
        vec![self.0]
    }
}

/// The product whose accuracy emulation promises: its sums are no wider than its type, which
/// those of f32 in a vendor's units may be.
fn in_its_own_type(problem: &GemmProblem) -> Plan {
    let device = CONTEXT.device();
    let selector = Selector::with_table(device, &Table::for_device(device), false);
    let family = match device.is_cpu() {
        true => Family::PLAIN,
        false => selector.plan(problem, 1 << 28).0.family,
    };
    plan(device, &Choice::from(family), 1 << 28, |planner| planner.product(problem))
}

fn families(element: ElementType) -> Vec<Family> {
    [CONTEXT.selector().emulating_families(element), vec![Family::PLAIN]].concat()
}

fn computed<T: Element>(plan: &Plan, [a, b]: &[Vec<T>; 2], c: &[T]) -> Vec<T> {
    let arrays = [&a[..], b, c].map(upload);
    run(plan, &arrays.each_ref().map(|array| &array.storage.buffer)).unwrap();
    arrays[2].to_vec().unwrap()
}

fn same_bits<T: Element>(left: &[T], right: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(left) == bytemuck::cast_slice(right)
}

fn check_accuracy<T: Element>(sizes @ [m, n, k]: [usize; 3]) {
    let dense = GemmProblem::dense(T::TYPE, [1, m, n, k], [false, true]).unwrap();
    let planned = |family, precision| {
        let problem = GemmProblem { precision, ..dense };
        plan(CONTEXT.device(), &Forcing(family), 1 << 28, |planner| planner.product(&problem))
    };
    let unwritten = vec![T::narrow(f64::NAN.into()); m * n];
    let too_large = if T::TYPE.real() == ElementType::F32 { 1e30 } else { 1e200 };
    let cases = [
        (Data::Normal, true),
        (Data::Spiked, T::TYPE.real() == ElementType::F64),
        (Data::With(f64::INFINITY), false),
        (Data::Positive, true),
        (Data::Cancelling, true),
        (Data::ScaledLines, true),
        (Data::HalfZero, true),
        (Data::ScaledElements, false),
        (Data::ScaledDepth, false),
        (Data::With(f64::NAN), false),
        (Data::With(too_large), false),
    ];
    for (data, is_emulated) in cases.into_iter().take(if is_simulated() { 2 } else { usize::MAX }) {
        let factors = factors::<T>(data, sizes);
        let reference = is_emulated.then(|| reference(&factors, k));
        let ordinary = computed(&planned(Family::PLAIN, Precision::Ieee), &factors, &unwritten);
        let promised = computed(&in_its_own_type(&dense), &factors, &unwritten);
        for family in families(T::TYPE) {
            let plan = planned(family, Precision::Emulated);
            let found = computed(&plan, &factors, &unwritten);
            let case = format!("{} k={k} {data:?} by {family}", T::TYPE);
            // Nothing but emulation would round otherwise than the ordinary kernel.
            assert_eq!(!same_bits(&found, &ordinary), is_emulated, "{case}");
            let Some(reference) = &reference else { continue };
            let [error, usual] = [&found, &promised].map(|it| worst_error(it, reference));
            println!("{case}: {error:.1e}, ordinary {usual:.1e}");
            assert!(error <= 2.0 * usual, "{case}");
            assert!(
                is_simulated() || same_bits(&found, &computed(&plan, &factors, &unwritten)),
                "{case}"
            );
        }
    }
}

/// Whole numbers, which every way must give exactly: in a batch, with awkward strides, conjugates,
/// factors and a triangle, and under a scratch limit that cuts all three sides.
fn check_blocks<T: Element>(triangle: Option<Triangle>) {
    let [batch, m, n, k] = if is_simulated() { [1, 5, 6, 64] } else { [2, 70, 45, 380] };
    let mut a = place([batch, m, k], true, Placement::Unaligned);
    let mut b = place([batch, k, n], false, Placement::Scattered);
    let c = place([batch, m, n], triangle.is_some(), Placement::Padded);
    (a.conjugate, b.conjugate) = (T::TYPE.is_complex(), T::TYPE.is_complex());
    let mut random = fastrand::Rng::with_seed(3);
    let [of_a, of_b, old] = [a, b, c].map(|layout| {
        let mut values = vec![T::narrow(f64::NAN.into()); layout.span().end];
        let mut draw = || f64::from(random.i8(1..=9) * if random.bool() { 1 } else { -1 });
        layout.positions().for_each(|at| values[at] = T::narrow(Complex64::new(draw(), draw())));
        values
    });
    let mut expected = old.clone();
    for (matrix, i, j) in
        ndarray::indices(c.shape).into_iter().filter(|&(_, i, j)| triangle.is_none() || j <= i)
    {
        let term =
            |l| of_a[a.position([matrix, i, l])].widen() * of_b[b.position([matrix, l, j])].widen();
        let at = c.position([matrix, i, j]);
        expected[at] =
            T::narrow(2.0 * (0..k).map(term).sum::<Complex64>().conj() - old[at].widen());
    }

    let GemmProblem { a, b, c, .. } = GemmProblem::new(T::TYPE, a, b, c);
    let routine = |planner: &mut Planner| {
        planner.emulates = true;
        planner.multiply(T::TYPE, (2.0.into(), a, b), ((-1.0).into(), c), triangle.map(Into::into));
    };
    let scratch_limit = if T::TYPE.real() == ElementType::F32 { 104_000 } else { 500_000 };
    let factors = [of_a, of_b];
    for family in families(T::TYPE) {
        let mut plan = plan(CONTEXT.device(), &Forcing(family), scratch_limit, routine);
        let is_combining =
            |it: &crate::kernels::Launch| it.spec.generate().name.contains("combine");
        assert!(
            is_simulated()
                || plan.launches.iter().filter(|it| is_combining(it)).count() > 2 * batch
        );
        // Without the ordinary kernels, only emulation can give the answer.
        plan.launches.retain(|launch| launch.writes_only_scratch || is_combining(launch));
        let found = computed(&plan, &factors, &old);
        let agree = |(x, y): (&T, &T)| x == y || x.widen().is_nan() && y.widen().is_nan();
        assert!(found.iter().zip(&expected).all(agree), "{} {family}", T::TYPE);
    }
}

fn check<T: Element>(triangle: Option<Triangle>) {
    if is_refused(T::TYPE) {
        return;
    }
    match CONTEXT.selector().emulating_families(T::TYPE).is_empty() {
        true => check_accuracy::<T>(if is_simulated() { [5, 6, 128] } else { [33, 30, 520] }),
        false => [[136, 140, 512], [72, 40, 4100]].into_iter().for_each(check_accuracy::<T>),
    }
    check_blocks::<T>(triangle);
}

#[test]
fn f32_from_halves() {
    check::<f32>(Some(Triangle::Lower));
}

#[test]
fn f64_from_residues() {
    check::<f64>(Some(Triangle::Lower));
}

#[test]
fn in_c32() {
    check::<Complex32>(None);
}

#[test]
fn in_c64() {
    check::<Complex64>(None);
}
