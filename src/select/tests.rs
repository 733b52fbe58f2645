//! Selection on simulated devices.

use std::collections::HashSet;

use super::*;
use crate::kernels::gemm::Spec;
use crate::kernels::{KernelSpec, Launch, Plan, Planner, RuledOut};

impl Selector {
    /// The best way to compute a normalised problem within `scratch_limit`.
    pub fn plan(&self, problem: &GemmProblem, scratch_limit: usize) -> (Choice, Plan) {
        let none = RuledOut::new();
        let mut planner = Planner::new(&self.device, self, &none, scratch_limit);
        planner.aligned = problem.aligned_buffers;
        let plan = planner.plan(|planner| planner.product(problem));
        (plan.main_product.map_or(Family::PLAIN.into(), |(_, choice)| choice), plan)
    }
}

fn selector(device: &Device, vendor_kernels: bool) -> Selector {
    Selector::with_table(device, &Table::for_device(device), vendor_kernels)
}

fn problem(name: &str, sizes: [usize; 4], transposed: [bool; 2]) -> GemmProblem {
    let Arithmetic { element, precision } = name.to_owned().try_into().unwrap();
    let dense = GemmProblem::dense(element, sizes, transposed).unwrap();
    GemmProblem { precision, ..dense }.normalised().unwrap()
}

fn random_sizes(random: &mut fastrand::Rng) -> [usize; 4] {
    let mut size = |bits: u32| {
        let largest = 1 << random.u32(0..=bits);
        random.usize(1..=largest) * random.choice([1, 1, 8]).unwrap()
    };
    [size(1), size(11), size(11), size(14)]
}

fn nvidia(major: u32, minor: u32) -> Device {
    Device { compute_capability: Some((major, minor)), ..Device::simulated_hopper() }
}

fn devices() -> Vec<Device> {
    let roomier = Device { max_work_group: 256, has_f64: true, ..Device::simulated_gpu() };
    let wide = Device { vector_bytes: 64, compute_units: 96, ..Device::simulated_cpu() };
    vec![
        Device::simulated_gpu(),
        roomier,
        Device::simulated_cpu(),
        wide,
        nvidia(9, 0),
        nvidia(8, 6),
        Device::simulated_amd("gfx942"),
        Device::simulated_amd("gfx1100"),
        Device::simulated_intel_xe(),
        Device::simulated_intel_xe2(),
        Device::simulated_apple(),
        Device::simulated_mali(),
        Device::simulated_adreno(),
    ]
}

const TYPES: [&str; 8] = ["f16", "bf16", "f32", "tf32", "split", "f64", "c32", "c64"];

#[test]
fn plans_stay_within_each_devices_limits_and_the_scratch_bound() {
    let random = &mut fastrand::Rng::with_seed(1);
    for device in devices() {
        let selector = selector(&device, true);
        for _ in 0..1000 {
            let name = random.choice(TYPES).unwrap();
            let problem = problem(name, random_sizes(random), [random.bool(), random.bool()]);
            let limit = random.choice([0, 8 << 20, 256 << 20]).unwrap();
            let (choice, plan) = selector.plan(&problem, limit);
            assert!(plan.scratch_bytes <= limit);
            assert!(plan.launches.iter().all(|launch| launch.group_size <= device.max_work_group));
            if device.supports(problem.input) {
                assert_eq!(choice.family.check(&device, Arithmetic::of(&problem)), Ok(()));
            }
        }
    }
}

#[test]
fn every_device_has_a_fast_family_for_every_type_it_supports() {
    for device in devices() {
        for problem in TYPES.map(|name| problem(name, [1, 1000, 1000, 1000], [false; 2])) {
            let family = selector(&device, true).plan(&problem, 256 << 20).0.family;
            assert_eq!(family != Family::PLAIN, device.supports(problem.input), "{problem:?}");
        }
    }
}

#[test]
fn every_kernel_of_the_measured_tables_fits_its_device() {
    for device in [nvidia(9, 0), Device::simulated_cpu()] {
        for Candidate { types, kernel, .. } in Table::for_device(&device).candidates {
            types
                .iter()
                .for_each(|&name| assert_eq!(kernel.check(&device, name), Ok(()), "{kernel}"));
        }
    }
}

#[test]
fn a_thousand_random_shapes_need_at_most_thirty_programs() {
    for device in devices() {
        let selector = selector(&device, true);
        for name in TYPES {
            let random = &mut fastrand::Rng::with_seed(2);
            let plans = (0..1000).map(|_| {
                selector.plan(&problem(name, random_sizes(random), [false; 2]), 256 << 20).1
            });
            let specs: HashSet<KernelSpec> =
                plans.flat_map(|plan| plan.launches).map(|launch| launch.spec).collect();
            assert!(specs.len() <= 30, "{} programs for {name} on {}", specs.len(), device.name);
        }
    }
}

#[test]
fn matrix_units_are_chosen_only_where_they_exist_and_are_allowed() {
    let kind = |device: Device, allowed: bool, name: &str| {
        let problem = problem(name, [1, 4096, 4096, 4096], [false; 2]);
        match selector(&device, allowed).plan(&problem, 256 << 20).0.family {
            Family::Wgmma(_) => "wgmma",
            Family::Mma(_) => "mma",
            _ => "portable",
        }
    };
    let all = |major, minor, allowed| {
        TYPES.map(|name| kind(nvidia(major, minor), allowed, name)).join(" ")
    };
    assert_eq!(all(9, 0, true), "wgmma wgmma mma wgmma wgmma mma portable mma");
    for (name, family) in [("GH200 480GB", "mma"), ("H20", "portable"), ("H800", "portable")] {
        let device = Device { name: format!("NVIDIA {name}"), ..nvidia(9, 0) };
        assert_eq!(kind(device, true, "f32"), family, "{name}");
    }
    assert_eq!(all(8, 0, true), "mma mma portable mma mma mma portable mma");
    assert_eq!(kind(nvidia(8, 6), true, "f64"), "portable");
    assert!(!all(7, 5, true).contains("mma") && !all(9, 0, false).contains("mma"));
}

#[test]
fn each_rejected_family_gives_way_to_the_next_down_to_the_plain_one() {
    let selector = selector(&nvidia(9, 0), true);
    let problem = problem("f16", [1, 2048, 2048, 2048], [false; 2]);
    let (mut order, mut ruled_out) = (Vec::new(), RuledOut::new());
    while order.last() != Some(&Family::PLAIN) {
        let planner = Planner::new(&selector.device, &selector, &ruled_out, 256 << 20);
        let plan = planner.plan(|planner| planner.product(&problem));
        let family = plan.main_product.unwrap().1.family;
        assert!(!order.contains(&family));
        ruled_out.insert(plan.launches[0].spec.clone(), 0);
        order.push(family);
    }
    assert!(order.iter().any(|family| matches!(family, Family::Mma(_))));
    assert!(order.iter().any(|family| matches!(family, Family::Tiled(_))));
}

/// The family that a large product gets, once the kernels that `is_refused` are ruled out.
fn first_accepted(device: &Device, name: &str, is_refused: impl Fn(&Launch) -> bool) -> Family {
    let (selector, mut ruled_out) = (selector(device, true), RuledOut::new());
    let problem = problem(name, [1, 2048, 2048, 2048], [false; 2]);
    loop {
        let planner = Planner::new(device, &selector, &ruled_out, 256 << 20);
        let plan = planner.plan(|planner| planner.product(&problem));
        let main = plan.launches.last().unwrap();
        if !is_refused(main) {
            return plan.main_product.unwrap().1.family;
        }
        ruled_out.insert(main.spec.clone(), main.group_size / 2);
    }
}

#[test]
fn mobile_gpus_use_no_local_memory_however_few_work_items_a_kernel_is_allowed() {
    for device in [Device::simulated_mali(), Device::simulated_adreno()] {
        for (name, limit) in ["f16", "f32", "c32"].into_iter().flat_map(|it| [(it, 64), (it, 16)]) {
            let family = first_accepted(&device, name, |launch| {
                let text = launch.spec.generate().text;
                assert!(!text.contains("local Unpacked") && !text.contains("barrier("));
                launch.group_size > limit
            });
            assert!(matches!(family, Family::Direct(_)), "{name} in {limit}: {family}");
        }
    }
}

#[test]
fn nvidia_keeps_its_matrix_units_if_kernels_past_48_kib_fail() {
    let is_large = |launch: &Launch| {
        let text = launch.spec.generate().text;
        let bytes = text.lines().find_map(|line| line.strip_prefix("#define LOCAL_BYTES "));
        bytes.is_some_and(|bytes| bytes.parse::<usize>().unwrap() >= 48 << 10)
    };
    for (device, names) in [
        (nvidia(8, 6), &["f16", "bf16", "tf32"][..]),
        (nvidia(8, 0), &["f64", "c64"]),
        (nvidia(9, 0), &["f16", "bf16", "tf32", "f64", "c64"]),
    ] {
        for name in names {
            let family = first_accepted(&device, name, is_large);
            assert!(matches!(family, Family::Mma(_) | Family::MmaDirect(_)), "{name}: {family}");
        }
    }
}

#[test]
fn hopper_prefers_its_measured_kernels_to_the_estimated_small_ones() {
    let (selector, random) = (selector(&nvidia(9, 0), true), &mut fastrand::Rng::with_seed(3));
    for _ in 0..2000 {
        let name = random.choice(["f16", "tf32", "split"]).unwrap();
        let problem = problem(name, random_sizes(random), [random.bool(), random.bool()]);
        let family = selector.plan(&problem, 256 << 20).0.family;
        assert!(!matches!(family, Family::Mma(it) if it.stages == 2), "{problem:?}");
    }
}

#[test]
fn tiled_asks_only_intels_gpus_for_their_smallest_sub_groups() {
    for (device, size) in [
        (Device::simulated_intel_xe(), 8),
        (Device::simulated_intel_xe2(), 16),
        (Device::simulated_amd("gfx1100"), 0),
        (nvidia(9, 0), 0),
    ] {
        let problem = problem("f32", [1, 2048, 2048, 2048], [false; 2]);
        let text = selector(&device, false).plan(&problem, 0).1.launches[0].spec.generate().text;
        assert!(text.contains(&format!("#define INTEL_SUB_GROUP {size}\n")), "{}", device.name);
    }
}

#[test]
fn a_long_k_is_split_and_its_scratch_does_not_grow() {
    for device in devices() {
        let selector = selector(&device, true);
        assert!(
            selector.plan(&problem("f32", [1, 64, 64, 262_144], [false; 2]), 256 << 20).0.splits
                > 1
        );
        for name in ["f16", "f32", "split"] {
            let (choice, plan) =
                selector.plan(&problem(name, [1, 400, 400, 2_100_001], [false, true]), 32 << 20);
            assert!(choice.family != Family::PLAIN && plan.scratch_bytes <= 32 << 20);
        }
    }
}

#[test]
fn hopper_takes_odd_thin_and_long_products_in_one_launch() {
    let selector = selector(&nvidia(9, 0), true);
    for name in ["f16", "f32", "f64"] {
        for sizes in [
            [1, 33, 35, 37],
            [1, 5001, 3001, 3],
            [1, 13, 7, 15_001],
            [25, 3, 29, 2001],
            [1, 301, 1, 9001],
        ] {
            for transposed in [[false, false], [false, true], [true, false], [true, true]] {
                let (choice, plan) = selector.plan(&problem(name, sizes, transposed), 256 << 20);
                assert_eq!(plan.launches.len(), 1, "{name} {sizes:?} {transposed:?}: {choice:?}");
            }
        }
    }
}

#[test]
fn hopper_takes_its_largest_tiles_for_large_products() {
    let device = nvidia(9, 0);
    for (name, tile) in [("bf16", [128, 256]), ("f32", [128, 128]), ("f64", [128, 128])] {
        for (side, a, b) in [(4096, false, false), (8192, true, false), (16384, false, true)] {
            let problem = problem(name, [1, side, side, side], [a, b]);
            let family = selector(&device, true).plan(&problem, 256 << 20).0.family;
            assert_eq!(family.tile(&device, problem.input), tile, "{name} {side}");
        }
    }
}

#[test]
fn a_remembered_choice_is_the_one_that_a_new_selector_makes() {
    let device = nvidia(9, 0);
    let (table, random) = (Table::for_device(&device), &mut fastrand::Rng::with_seed(4));
    let used = Selector::with_table(&device, &table, true);
    for _ in 0..500 {
        let sizes = random.choice([[1, 1024, 1024, 512], [1, 4096, 2048, 8], [1, 8192, 1, 8192]]);
        let name = random.choice(["f16", "f32", "tf32"]).unwrap();
        let mut problem = problem(name, sizes.unwrap(), [random.bool(), false]);
        problem.aligned_buffers = random.bool();
        problem.a.layout.offset = random.usize(..2);
        problem.c.layout.offset = random.usize(..2);
        let new = Selector::with_table(&device, &table, true);
        assert_eq!(used.plan(&problem, 256 << 20).0, new.plan(&problem, 256 << 20).0);
    }
}

#[test]
fn hopper_kernels_hide_their_instructions_until_they_are_rewritten() {
    for (transposed, modifiers) in [([false, true], "1, 1, 0, 0;"), ([true, false], "1, 1, 1, 1;")]
    {
        let problem = problem("bf16", [1, 4096, 4096, 4096], transposed);
        let (_, plan) = selector(&nvidia(9, 0), true).plan(&problem, 256 << 20);
        let [launch] = &plan.launches[..] else { panic!("aligned operands need no repacking") };
        assert!(matches!(launch.spec, KernelSpec::Gemm(Spec::Nvidia(_))));
        let source = launch.spec.generate();
        assert!(source.rewrite.is_some() && source.text.contains(modifiers));
        assert!(source.text.contains(".f32.bf16.bf16"));
        let mut uses = source.text.lines().filter(|line| line.contains("\"wgmma."));
        assert!(uses.all(|line| line.contains("HOPPER")));
    }
}

#[test]
fn little_scratch_means_neither_endless_blocks_nor_the_plain_family() {
    for device in devices() {
        for (name, sizes) in [("tf32", [1, 16383, 16383, 16383]), ("f32", [1, 128, 128, 262_144])] {
            let problem = problem(name, sizes, [false, true]);
            let (choice, plan) = selector(&device, true).plan(&problem, 4 << 20);
            assert!(choice.family != Family::PLAIN, "{name} on {}", device.name);
            assert!(plan.launches.len() < 20_000);
        }
    }
}

#[test]
fn the_tensor_copy_engine_is_offered_from_cuda_12_5_on() {
    for (release, is_offered) in
        [("12.3.99", false), ("12.4.131", false), ("12.5.1", true), ("13.0.4", true)]
    {
        let device =
            Device { platform_version: format!("OpenCL 3.0 CUDA {release}"), ..nvidia(9, 0) };
        let problem = problem("f16", [1, 8192, 8192, 8192], [false; 2]);
        let (choice, plan) = selector(&device, true).plan(&problem, 256 << 20);
        assert!(matches!(choice.family, Family::Wgmma(_)));
        assert_eq!(
            plan.launches[0].spec.generate().text.contains("tensormap"),
            is_offered,
            "{release}"
        );
    }
}

/// The names of the kernels for an emulated cube, and its scratch.
fn emulated(device: &Device, name: &str, side: usize, limit: usize) -> (Vec<String>, usize) {
    let problem = problem(name, [1, side, side, side], [false; 2]);
    let problem = GemmProblem { precision: Precision::Emulated, ..problem };
    let plan = selector(device, true).plan(&problem, limit).1;
    (plan.launches.iter().map(|it| it.spec.generate().name).collect(), plan.scratch_bytes)
}

#[test]
fn products_are_emulated_only_where_that_is_faster() {
    let hopper = Device::simulated_hopper();
    let geforce = Device { compute_capability: Some((8, 9)), ..hopper.clone() };
    for (device, name, side, limit, is_emulated) in [
        (&hopper, "f32", 4096, 16 << 30, true),
        (&hopper, "c32", 4096, 256 << 20, true),
        (&hopper, "f64", 8192, 16 << 30, true),
        (&hopper, "c64", 16384, 16 << 30, true),
        (&hopper, "f32", 256, 16 << 30, false),
        (&hopper, "f64", 1024, 16 << 30, false),
        (&hopper, "f64", 8192, 32 << 20, false),
        (&hopper, "f16", 8192, 16 << 30, false),
        (&geforce, "f64", 1024, 1 << 30, true),
        (&geforce, "f32", 8192, 16 << 30, false),
        (&Device::simulated_cpu(), "f64", 4096, 16 << 30, false),
    ] {
        let (kernels, scratch) = emulated(device, name, side, limit);
        let found = kernels.iter().any(|kernel| kernel.starts_with("emulation"));
        assert!(found == is_emulated && scratch <= limit, "{name} {side} {limit}: {kernels:?}");
    }
}
