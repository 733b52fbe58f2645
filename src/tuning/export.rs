//! Writes the kernels of the shipped tables to files, for `.ci/vendor_compilers`.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::{Candidate, Table};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::{Arithmetic, Family, Int8Kernel, plan_product};
use crate::kernels::{Planner, RuledOut, Selection, Source};
use crate::problem::{Band, Finish, GemmProblem, Int8Problem};
use crate::select::Selector;

/// Devices that between them get every GPU's table, under the names that the script knows.
fn targets() -> Vec<(&'static str, Device)> {
    let nvidia = |major, minor| Device {
        compute_capability: Some((major, minor)),
        ..Device::simulated_hopper()
    };
    let with_f64 = |device| Device { has_f64: true, ..device };
    let amd = ["gfx906", "gfx942", "gfx1100", "gfx1201"].map(|it| (it, Device::simulated_amd(it)));
    let others = [
        ("sm_80", nvidia(8, 0)),
        ("sm_90", nvidia(9, 0)),
        ("dg2", Device::simulated_intel_xe()),
        ("pvc", Device::simulated_intel_xe2()),
        ("apple", Device::simulated_apple()),
        ("mali", with_f64(Device::simulated_mali())),
        ("adreno", Device::simulated_adreno()),
    ];
    amd.into_iter().chain(others).collect()
}

/// Products in every layout, aligned and not, fused and not, with names for them.
fn forms(Arithmetic { element, precision }: Arithmetic) -> Vec<(String, GemmProblem)> {
    let mut forms = Vec::new();
    for layout in ["nn", "nt", "tn", "tt"] {
        let transposed = [layout.starts_with('t'), layout.ends_with('t')];
        for (alignment, side) in [("aligned", 256), ("even", 258), ("unaligned", 257)] {
            for (epilogue, band) in [("plain", None), ("fused", Some(Band::EVERYTHING))] {
                let dense = GemmProblem::dense(element, [1, side, side, side], transposed).unwrap();
                let problem = GemmProblem { precision, band, ..dense }.normalised().unwrap();
                forms.push((format!("{layout}-{alignment}-{epilogue}"), problem));
            }
        }
    }
    forms
}

/// The values of the family's parameters, such as `16x16x8x2x2`.
fn sizes(family: Family) -> String {
    let text = family.to_string();
    let values = text.split([',', '}']).skip(1).filter_map(|pair| pair.split_once('='));
    values.map(|(_, value)| value.trim()).collect::<Vec<_>>().join("x")
}

/// The kernels of some products of `i8`, and of emulated ones where the device has those.
fn narrow_sources(device: &Device) -> Vec<Source> {
    let selector = Selector::with_table(device, &Table::for_device(device), true);
    let plan = Planner::new(device, &selector, &RuledOut::new(), 1 << 30).plan(|planner| {
        for m in [1, 256] {
            let product =
                GemmProblem::dense(ElementType::F32, [1, m, 256, 1024], [false; 2]).unwrap();
            for kernel in selector.int8_kernels(&product).into_iter().chain([Int8Kernel::PORTABLE])
            {
                for finish in [Finish::Sums, Finish::Scaled([product.c; 2])] {
                    planner.int8_product_by(&Int8Problem { product, finish }, kernel);
                }
            }
        }
        for element in [ElementType::F32, ElementType::F64, ElementType::C32, ElementType::C64] {
            let problem = GemmProblem::dense(element, [1, 256, 256, 256], [false; 2]).unwrap();
            for family in selector.emulating_families(element) {
                planner.emulate_by(&problem, [256; 3], family, |_, _| {});
            }
        }
    });
    let mut seen = HashSet::new();
    let specs = plan.launches.iter().map(|launch| &launch.spec).filter(|&spec| seen.insert(spec));
    specs.map(|spec| spec.generate()).collect()
}

/// Each file is `<target>/<family>.<sizes>.<type>.<form>.cl`, with its build options beside it.
/// Those of [`narrow_sources`] are `<target>/<kernel>.<number>.narrow.cl`.
#[test]
#[ignore = "run by .ci/vendor_compilers"]
fn write_sources() {
    let root = PathBuf::from(std::env::var_os("SOURCES").expect("SOURCES names a directory"));
    for (target, device) in targets() {
        fs::create_dir_all(root.join(target)).unwrap();
        for (number, source) in narrow_sources(&device).into_iter().enumerate() {
            let path = root.join(target).join(format!("{}.{number}.narrow.cl", source.name));
            fs::write(path.with_extension("options"), source.options).unwrap();
            fs::write(path, source.text).unwrap();
        }
        for Candidate { types, kernel, .. } in Table::for_device(&device).candidates {
            for arithmetic in types.into_iter().filter(|&it| kernel.check(&device, it).is_ok()) {
                for (form, problem) in forms(arithmetic) {
                    let plan = plan_product(&device, &problem, kernel.into(), 1 << 30).unwrap();
                    // Any repacking comes first, and nothing is split.
                    let source = plan.launches.last().unwrap().spec.generate();
                    let name =
                        format!("{}.{}.{arithmetic}.{form}.cl", kernel.name(), sizes(kernel));
                    let path = root.join(target).join(name);
                    fs::write(path.with_extension("options"), source.options).unwrap();
                    fs::write(path, source.text).unwrap();
                }
            }
        }
    }
}
