//! Every family and shipped parameter set, over shapes around its tile.

use num_complex::Complex64;

use super::case::{Case, Data, Placement};
use super::{CONTEXT, is_refused, is_simulated};
use crate::capabilities::{Device, DeviceKind};
use crate::kernels::gemm::{Arithmetic, Choice, Family};
use crate::problem::{Activation, GemmProblem, Slot, Triangle};
use crate::select::Selector;
use crate::tuning::Table;

pub fn arithmetic(name: &str) -> Arithmetic {
    name.to_owned().try_into().unwrap()
}

/// Batch, m, n and k: tiny, one tile, one tile plus one, even but unaligned, and several with a long k.
fn shapes(device: &Device, family: Family, arithmetic: Arithmetic) -> Vec<[usize; 4]> {
    let [m, n] = family.tile(device, arithmetic.element);
    match (family, is_simulated()) {
        (Family::Gemv(_), true) => vec![[2, 3, 1, 5], [1, 16, 1, 136], [1, 9, 1, 131]],
        (Family::Gemv(_), false) => vec![
            [1, 1, 1, 1],
            [70, 3, 1, 5],
            [1, 64, 1, 2560],
            [2, 265, 1, 1031],
            [1, 1, 1, 4099],
            [1, 8200, 1, 8],
        ],
        (Family::Plain(_), _) => vec![[1, 1, 1, 1], [3, 5, 7, 9], [1, 2, 2, 1030]],
        // Oclgrind interprets every work-item of a tile, however few elements are wanted.
        (_, true) if m * n > 2048 => vec![[1, m, n, 16], [1, 3, n + 1, 5]],
        (_, true) => vec![[1, m, n, 32], [2, m + 1, n + 1, 7], [1, 4, 4, 68]],
        (_, false) => vec![
            [1, 2, 3, 1],
            [1, m, n, 64],
            [2, m + 1, n + 1, 65],
            [1, m + 2, 2 * n.max(4) - 6, 66],
            [1, m + 8, 2 * n + 8, 840],
            [1, 17 * m + 3, 5, 9],
        ],
    }
}

/// Variations of a case that need no other main loop than its own.
fn variations(base: Case) -> Vec<(Case, usize, bool)> {
    let complex = base.arithmetic.element.is_complex();
    let number = |re: f64, im: f64| Complex64::new(re, if complex { im } else { 0.0 });
    let scaled = Case { alpha: number(2.0, -1.0), beta: number(-0.5, 2.0), ..base };
    let placed = |a, b, c, case: Case| Case { placements: [a, b, c], ..case };
    let mut cases = vec![
        (
            placed(
                Placement::Padded,
                Placement::Padded,
                Placement::Padded,
                Case { conjugate: [true, false], ..scaled },
            ),
            1,
            false,
        ),
        (
            placed(
                Placement::Unaligned,
                Placement::Unaligned,
                Placement::Unaligned,
                Case { conjugate: [false, true], ..base },
            ),
            3,
            false,
        ),
    ];
    if is_simulated() && base.sizes[1] * base.sizes[2] > 2048 {
        return cases;
    }
    // Leaves room for a block of 128 x 128 x 128, so that larger products are cut up.
    let tight = 128 * 128 * 3 * base.arithmetic.element.scalar().size().max(8);
    cases.extend([
        (Case { data: if complex { Data::Integers } else { Data::Infinity }, ..base }, 1, false),
        (Case { data: Data::Fractions, conjugate: [true, true], ..scaled }, 2, false),
        (
            placed(
                Placement::Unaligned,
                Placement::Scattered,
                Placement::Scattered,
                Case { scratch_limit: tight, ..scaled },
            ),
            1,
            true,
        ),
    ]);
    if !is_simulated() {
        cases.extend([
            (
                Case { data: Data::Fractions, output: base.arithmetic.element.scalar(), ..base },
                1,
                false,
            ),
            (
                placed(Placement::Broadcast, Placement::Dense, Placement::Unaligned, scaled),
                1,
                false,
            ),
            (placed(Placement::Scattered, Placement::Broadcast, Placement::Dense, base), 2, true),
        ]);
    }
    cases
}

pub fn check_family(device: &Device, family: Family, arithmetic: Arithmetic, [a, b]: [bool; 2]) {
    for sizes in shapes(device, family, arithmetic) {
        let base = Case { transposed: [a, b, false], ..Case::new(arithmetic, sizes) };
        let accepted = variations(base).into_iter().filter(|&(case, splits, repack)| {
            case.check_forced(device, Some(Choice { family, splits, repack }))
        });
        assert!(accepted.count() > 0, "{family} refused every form of {sizes:?}");
    }
}

fn check_every_family(arithmetic: Arithmetic, transposed: [bool; 2]) {
    if is_refused(arithmetic.element) {
        return;
    }
    let families = CONTEXT.selector().families(arithmetic);
    let ieee = CONTEXT.selector().families(Arithmetic::ieee(arithmetic.element));
    // A lowered precision differs only in the families that it adds; the plain one always runs.
    let is_new = |family: &Family| {
        arithmetic == Arithmetic::ieee(arithmetic.element)
            || family.follows_precision()
            || !ieee.contains(family)
            || *family == Family::PLAIN
    };
    for family in families.into_iter().filter(is_new) {
        check_family(CONTEXT.device(), family, arithmetic, transposed);
    }
}

fn check_epilogues(arithmetic: Arithmetic) {
    if is_refused(arithmetic.element) {
        return;
    }
    let mut kinds = Vec::new();
    let small = GemmProblem::dense(arithmetic.element, [1, 8, 8, 128], [false; 2]).unwrap();
    // The epilogue is shared, so the smallest parameter set stands for each way to reach it.
    for family in CONTEXT.selector().families(arithmetic).into_iter().rev() {
        let is_persistent = matches!(family, Family::Wgmma(it) if it.persistent);
        let kind = (std::mem::discriminant(&family), family.joins(&small, 2), is_persistent);
        if kinds.contains(&kind) {
            continue;
        }
        kinds.push(kind);
        check_epilogues_of(CONTEXT.device(), family, arithmetic);
        if family.joins(&small, 2) {
            check_joining(family, arithmetic);
        }
    }
}

/// Tiles that leave before they take a ticket, and more tiles than there are tickets.
fn check_joining(family: Family, arithmetic: Arithmetic) {
    let [m, n] = family.tile(CONTEXT.device(), arithmetic.element);
    let order = 2 * m.max(n) + 8;
    let half = Case::new(arithmetic, [2, order, order, 584]);
    let half = Case { triangle: Some(Triangle::Lower), beta: 2.0.into(), ..half };
    let many = Case::new(arithmetic, [Slot::TICKETS + 1, 8, 8, 256]);
    for case in [half, many, half] {
        let choice = Choice { splits: 2, ..family.into() };
        assert!(case.check_forced(CONTEXT.device(), Some(choice)), "{family} refused {case:?}");
    }
}

pub fn check_epilogues_of(device: &Device, family: Family, arithmetic: Arithmetic) {
    let [m, n] = family.tile(device, arithmetic.element);
    let n = if family == Family::GEMV { 1 } else { n + 8 };
    let base = Case {
        beta: 2.0.into(),
        ..Case::new(arithmetic, [2, m + 8, n, if is_simulated() { 72 } else { 584 }])
    };
    let real = |activation| (!arithmetic.element.is_complex()).then_some(activation);
    let unaligned = [Placement::Unaligned; 3];
    for (case, splits) in [
        (Case { bias: Some(2), activation: real(Activation::Relu), ..base }, 1),
        (
            Case {
                bias: Some(1),
                activation: real(Activation::Gelu),
                data: Data::Fractions,
                ..base
            },
            1,
        ),
        (
            Case {
                bias: Some(1),
                conjugate: [true, false],
                output: arithmetic.element.scalar(),
                ..base
            },
            2,
        ),
        (Case { activation: real(Activation::Silu), data: Data::Fractions, ..base }, 1),
        (Case { activation: real(Activation::GeluTanh), data: Data::Fractions, ..base }, 1),
        (Case { triangle: Some(Triangle::Lower), beta: 0.0.into(), ..base }, 1),
        (
            Case {
                triangle: Some(Triangle::Upper),
                bias: Some(2),
                placements: unaligned,
                scratch_limit: 800_000,
                ..base
            },
            1,
        ),
    ] {
        let choice = Choice {
            family,
            splits: if family == Family::PLAIN { 1 } else { splits },
            repack: true,
        };
        assert!(case.check_forced(device, Some(choice)), "{family} refused {case:?}");
    }
}

macro_rules! suites {
    ($($name:ident)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn rows_by_rows() {
                check_every_family(arithmetic(stringify!($name)), [false, false]);
            }

            #[test]
            fn rows_by_columns() {
                check_every_family(arithmetic(stringify!($name)), [false, true]);
            }

            #[test]
            fn columns_by_rows() {
                check_every_family(arithmetic(stringify!($name)), [true, false]);
            }

            #[test]
            fn columns_by_columns() {
                check_every_family(arithmetic(stringify!($name)), [true, true]);
            }

            #[test]
            fn epilogues() {
                check_epilogues(arithmetic(stringify!($name)));
            }
        }
    )*};
}

suites!(f16 bf16 f32 tf32 split f64 c32 c64);

/// Runs the families that a device of another kind would get.
fn check_as_if(device: &Device, name: &str, transposed: [bool; 2], vary: impl Fn(Case) -> Case) {
    if is_refused(arithmetic(name).element) {
        return;
    }
    let selector = Selector::with_table(device, &Table::for_device(device), false);
    for family in
        selector.families(arithmetic(name)).into_iter().filter(|&family| family != Family::PLAIN)
    {
        let mut accepted = 0;
        for sizes in shapes(device, family, arithmetic(name)) {
            let case = vary(Case {
                transposed: [transposed[0], transposed[1], false],
                ..Case::new(arithmetic(name), sizes)
            });
            accepted += usize::from(
                case.check_forced(device, Some(Choice { family, splits: 2, repack: true })),
            );
        }
        assert!(accepted > 0, "{family} refused everything");
    }
}

fn modest_gpu() -> Device {
    Device { compute_units: 2, has_f64: true, ..Device::simulated_gpu() }
}

#[test]
fn the_kernels_of_a_modest_gpu_in_f32() {
    check_as_if(&modest_gpu(), "f32", [false, false], |case| Case {
        placements: [Placement::Padded; 3],
        ..case
    });
}

#[test]
fn a_gpu_repacks_rows_of_a_half_type_in_pairs() {
    let device = Device { max_work_group: 256, local_memory: 32 << 10, ..modest_gpu() };
    let arithmetic = arithmetic("f16");
    let selector = Selector::with_table(&device, &Table::for_device(&device), false);
    let choice = Choice { repack: true, ..selector.families(arithmetic)[0].into() };
    for sizes in [[2, 67, 131, 65], [1, 3, 5, 1], [1, 64, 66, 130]] {
        let case = Case { placements: [Placement::Unaligned; 3], ..Case::new(arithmetic, sizes) };
        assert!(case.check_forced(&device, Some(choice)));
    }
}

#[test]
fn the_kernels_of_a_modest_gpu_in_c64() {
    check_as_if(&modest_gpu(), "c64", [true, true], |case| Case {
        conjugate: [true, false],
        ..case
    });
}

#[test]
fn the_kernels_with_no_local_memory() {
    let mali = Device { has_f64: true, ..Device::simulated_mali() };
    check_as_if(&mali, "f32", [false, false], |case| Case {
        placements: [Placement::Padded; 3],
        ..case
    });
    let small = "family = 'direct'\ntile_m = 16\ntile_n = 8\nitem_m = 4\nitem_n = 2";
    let small: Family = toml::from_str(small).unwrap();
    check_family(&mali, small, arithmetic("c32"), [true, true]);
}

/// Each of the mobile GPUs' kernels in every layout, and the narrowest with every epilogue.
fn check_mobile_kernels(name: &str) {
    if is_refused(arithmetic(name).element) {
        return;
    }
    let mut checked = Vec::new();
    for device in [Device::simulated_mali(), Device::simulated_adreno()] {
        let device = Device { has_f64: true, ..device };
        let selector = Selector::with_table(&device, &Table::for_device(&device), false);
        for family in selector.families(arithmetic(name)) {
            if matches!(family, Family::Direct(_)) && !checked.contains(&family) {
                for transposed in [[false, false], [false, true], [true, false], [true, true]] {
                    check_family(&device, family, arithmetic(name), transposed);
                }
                checked.push(family);
            }
        }
    }
    let mali = Device::simulated_mali();
    let narrowest = checked.iter().min_by_key(|it| it.tile(&mali, arithmetic(name).element)[1]);
    check_epilogues_of(&mali, *narrowest.unwrap(), arithmetic(name));
}

macro_rules! mobile_suites {
    ($($name:ident)*) => {
        mod mobile {$(
            #[test]
            #[ignore = "slow: .ci/run mobile_kernels"]
            fn $name() {
                super::check_mobile_kernels(stringify!($name));
            }
        )*}
    };
}

mobile_suites!(f16 bf16 f32 f64 c32 c64);

#[test]
fn the_kernels_of_a_cpu_with_wider_or_narrower_vectors() {
    for (name, vector_bytes) in [("f32", 64), ("c64", 16)] {
        let cpu = Device { kind: DeviceKind::Cpu, vector_bytes, ..Device::simulated_cpu() };
        check_as_if(&cpu, name, [true, false], |case| case);
    }
}
