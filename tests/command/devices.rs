//! `kilnblas devices`, and what every subcommand shares.

use crate::{fails, json_lines, kilnblas, succeeds, text};

#[test]
fn the_list_is_the_librarys_and_marks_one_default() {
    let (listed, devices) = (json_lines("devices --json"), kilnblas::devices().unwrap());
    assert_eq!(listed.len(), devices.len());
    assert_eq!(listed.iter().filter(|device| device["default"] == true).count(), 1);
    let table = succeeds(&mut kilnblas("devices"));
    for (object, device) in listed.iter().zip(&devices) {
        assert_eq!(object["name"], device.name);
        assert!(table.contains(&format!("{}: {}", device.index, device.name)));
        let kernels = device.kernel_table();
        let origin = if kernels.is_measured { "measured" } else { "estimated" };
        assert_eq!([&object["architecture"], &object["table"]], [kernels.architecture, origin]);
        assert!(object["families"].as_array().unwrap().contains(&"plain".into()));
        assert!(table.contains(&format!("{}, {origin} table: ", kernels.architecture)));
        let chosen = json_lines(&format!("devices --json --device {}", device.index));
        assert_eq!(chosen[device.index]["default"], true);
    }
}

#[cfg(target_os = "linux")]
#[cfg(target_os = "linux")]
#[test]
fn a_machine_without_a_driver_is_told_what_to_install() {
    let empty = tempfile::tempdir().unwrap();
    let mut command = kilnblas("devices");
    command.env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES");
    fails(&mut command, &["no OpenCL device", "pocl-opencl-icd"]);
}

#[test]
fn a_named_loader_that_cannot_be_used_is_an_error() {
    for path in ["/no/such/libOpenCL.so", "", "libm.so.6"] {
        fails(kilnblas("devices").env("OPENCL_DYLIB_PATH", path), &["OPENCL_DYLIB_PATH", "unset"]);
    }
    let loaders = "libOpenCL.so.1;OpenCL.dll;/System/Library/Frameworks/OpenCL.framework/OpenCL";
    succeeds(
        kilnblas("devices").env("OPENCL_DYLIB_PATH", format!("/no/such/libOpenCL.so;{loaders}")),
    );
}

#[test]
fn a_bad_device_or_setting_is_explained() {
    fails(&mut kilnblas("devices --device abacus"), &["abacus", "KILNBLAS_DEVICE"]);
    fails(
        kilnblas("bench").env("KILNBLAS_DISK_CACHE", "perhaps"),
        &["KILNBLAS_DISK_CACHE", "perhaps"],
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = kilnblas("devices").stdout(writer).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert!(!text(&output.stderr).contains("error"));
}
