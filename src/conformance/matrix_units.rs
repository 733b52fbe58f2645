//! Intel's and AMD's matrix kernels on any device, with `stand_ins.cl` for their instructions.

use super::case::{Case, Placement};
use super::families::{arithmetic, check_epilogues_of, check_family};
use super::{is_refused, is_simulated};
use crate::capabilities::Device;
use crate::kernels::gemm::{Choice, Family, Spec, plan_product};
use crate::kernels::{KernelSpec, Plan};
use crate::problem::GemmProblem;
use crate::select::Selector;
use crate::tuning::Table;

fn stand_ins() -> &'static str {
    match is_simulated() {
        true => concat!("#define FINDS_RACES\n", include_str!("stand_ins.cl")),
        false => include_str!("stand_ins.cl"),
    }
}

/// Lets a plan for another device run on this one.
pub fn use_stand_ins(plan: &mut Plan) {
    set_stand_ins(plan, stand_ins());
}

fn set_stand_ins(plan: &mut Plan, text: &'static str) {
    for launch in &mut plan.launches {
        if let KernelSpec::Gemm(Spec::Units(spec)) = &mut launch.spec {
            spec.stand_ins = Some(text);
        }
    }
}

/// A device's shipped matrix kernels for a type, the largest first.
fn shipped(device: &Device, name: &str) -> Vec<Family> {
    let selector = Selector::with_table(device, &Table::for_device(device), true);
    let mut families = selector.families(arithmetic(name));
    families.retain(Family::is_vendor_specific);
    assert!(!families.is_empty(), "{} has no matrix kernel for {name}", device.name);
    families
}

/// A small kernel with two sub-groups, which share its loads.
fn small(family: &str, tile_k: usize, side: usize) -> Family {
    let wide = 2 * side;
    let tiles = format!("tile_m = {side}\ntile_n = {wide}\ntile_k = {tile_k}");
    toml::from_str(&format!("family = '{family}'\n{tiles}\nsub_m = {side}\nsub_n = {side}"))
        .unwrap()
}

fn reads_blocks(device: &Device, family: Family, problem: &GemmProblem) -> bool {
    let plan = plan_product(device, problem, family.into(), 1 << 30).unwrap();
    matches!(plan.launches.last().unwrap().spec, KernelSpec::Gemm(Spec::Units(it)) if it.reads_blocks)
}

/// Products that Intel's block reads take, with partial tiles along every axis.
fn check_block_reads(device: &Device, family: Family, name: &str, [a, b]: [bool; 2]) {
    let [m, n] = family.tile(device, arithmetic(name).element);
    for (sizes, splits) in [([2, m + 8, n + 8, 72], 2), ([1, 34, 38, 42], 1)] {
        let case = Case {
            transposed: [a, b, false],
            // The second is repacked.
            placements: [if splits == 2 { Placement::Dense } else { Placement::Unaligned }; 3],
            beta: 2.0.into(),
            ..Case::new(arithmetic(name), sizes)
        };
        assert!(reads_blocks(device, family, &case.problem().normalised().unwrap()));
        assert!(case.check_forced(device, Some(Choice { family, splits, repack: true })));
    }
}

#[test]
fn a_staged_kernel_is_right_across_its_edges() {
    let (device, family) = (Device::simulated_amd("gfx1100"), small("wmma", 32, 16));
    let case = Case::new(arithmetic("f16"), [1, 17, 40, 37]);
    let case = Case { placements: [Placement::Padded; 3], ..case };
    assert!(case.check_forced(&device, Some(family.into())));
}

#[test]
fn a_kernel_is_refused_if_its_instruction_has_another_layout() {
    let (device, family) = (Device::simulated_intel_xe(), small("xmx", 16, 16));
    let case = Case::new(arithmetic("bf16"), [1, 8, 8, 8]);
    let mut plan = plan_product(&device, &case.problem(), family.into(), 0).unwrap();
    let swapped = stand_ins().replace("AT(a, k / 2, 2 * i + k % 2)", "AT(a, k % 8, 2 * i + k / 8)");
    set_stand_ins(&mut plan, swapped.leak());
    let buffer = super::CONTEXT.queue().allocate(128).unwrap();
    let error = super::run(&plan, &[&buffer; 3]).unwrap_err().to_string();
    assert!(error.contains("fails its check"), "{error}");
}

#[test]
fn block_reads_are_used_only_within_their_restrictions() {
    let (device, family) = (Device::simulated_intel_xe2(), small("xmx", 32, 32));
    let whole = Case::new(arithmetic("f16"), [2, 64, 64, 64]).problem();
    let with_a = |strides| {
        let mut problem = whole;
        problem.a.layout.strides = strides;
        problem
    };
    for (problem, expected) in [
        (whole, true),
        (whole.over_depth(32..64), true),
        (whole.over_depth(8..64), false),
        (whole.over_depth(0..30), false),
        (whole.over_depth(0..63), false),
        (with_a([4104, 64, 1]), false),
        (with_a([4096, 56, 1]), false),
        (with_a([0, 1 << 24, 1]), false),
    ] {
        assert_eq!(reads_blocks(&device, family, &problem), expected, "{problem:?}");
    }
    assert!(!reads_blocks(&Device { has_2d_block_reads: false, ..device }, family, &whole));
}

/// Every shipped kernel in every layout, and the smallest of each main loop with every epilogue.
/// Oclgrind has neither the local memory nor the speed for those, so it takes `tiny` instead.
fn check_whole(device: &Device, name: &str, tiny: &[Family]) {
    if is_refused(arithmetic(name).element) {
        return;
    }
    let families = if is_simulated() { tiny.to_vec() } else { shipped(device, name) };
    let large = Case::new(arithmetic(name), [1, 64, 64, 64]).problem();
    // The two 16-bit types are moved as the same bits, so they share the layouts out.
    let layouts = [[false, false], [true, true], [false, true], [true, false]];
    let layouts = match name {
        "f16" => &layouts[..2],
        "bf16" => &layouts[2..],
        _ => &layouts,
    };
    for &family in &families {
        family.check(device, arithmetic(name)).unwrap();
        for &transposed in layouts {
            check_family(device, family, arithmetic(name), transposed);
            if reads_blocks(device, family, &large) {
                check_block_reads(device, family, name, transposed);
            }
        }
    }
    let by_blocks = families.iter().rfind(|&&family| reads_blocks(device, family, &large));
    for &family in families.last().into_iter().chain(by_blocks) {
        check_epilogues_of(device, family, arithmetic(name));
    }
}

macro_rules! suites {
    ($($module:ident: $device:expr, $($name:ident $tiny:expr),*;)*) => {$(
        mod $module {
            use super::*;
            $(
                #[test]
                #[ignore = "slow: `.ci/run matrix_units` runs it"]
                fn $name() {
                    check_whole(&$device, stringify!($name), &$tiny);
                }
            )*
        }
    )*};
}

suites! {
    cdna: Device::simulated_amd("gfx942"),
        f16 [small("mfma", 64, 16)], bf16 [small("mfma", 64, 16)],
        f32 [small("mfma", 32, 16)], f64 [small("mfma", 16, 16)];
    rdna3: Device::simulated_amd("gfx1100"),
        f16 [small("wmma", 32, 16)], bf16 [small("wmma", 32, 16)];
    rdna4: Device::simulated_amd("gfx1201"),
        f16 [small("wmma", 32, 16)], bf16 [small("wmma", 32, 16)];
    xe: Device::simulated_intel_xe(),
        f16 [small("xmx", 32, 16)], bf16 [small("xmx", 16, 16)];
    xe2: Device::simulated_intel_xe2(),
        f16 [small("xmx", 32, 32)], bf16 [small("xmx", 32, 32)];
}
