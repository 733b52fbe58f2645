//! An application's own programs.

use std::sync::LazyLock;

use kilnblas::{Complex32, Context, Error, Launch, Matrix, ProgramSource, Vector};

const TEXT: &str = "\u{feff}// Saved with a byte order mark and CRLF.\r
kernel void scale(const global float* x, float alpha, global float* y) {\r
    y[get_global_id(0)] = alpha * x[get_global_id(0)];\r
}
kernel void copy(const global float* a, long a0, long a1, long a2,
                 global float* b, long b0, long b1, long b2) {
    long i = get_global_id(0), j = get_global_id(1);
    b[b0 + i * b1 + j * b2] = a[a0 + i * a1 + j * a2];
}
kernel void reverse_groups(global float* x, local float* shared) {
    shared[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[GROUP - 1 - get_local_id(0)];
}";
const X: [f32; 4] = [1.0, 2.0, 3.0, 4.0];

static SOURCE: LazyLock<ProgramSource> =
    LazyLock::new(|| ProgramSource::new("three kernels", TEXT, "-D GROUP=2").unwrap());

#[test]
fn kernels_take_views_and_local_memory_from_source_and_from_disk() {
    let directory = tempfile::tempdir().unwrap();
    for source_builds in [1, 0] {
        let ctx = Context::builder().cache_dir(directory.path()).build().unwrap();
        let program = ctx.program(&SOURCE).unwrap();
        assert_eq!(ctx.cache().stats().source_builds, source_builds);
        assert_eq!(program.kernel_names().count(), 3);
        let [copy, reverse] = ["copy", "reverse_groups"].map(|name| program.kernel(name).unwrap());

        let a = Vector::from_slice(&ctx, [4], &X).unwrap();
        let mut b = Matrix::<f32>::zeros(&ctx, [2, 3]).unwrap();
        let (from, to) = (a.strided(2, [2, 2], [-2, 1]), b.strided_mut(1, [2, 2], [1, 3]));
        let launch = copy.launch([2, 2]).view(from.unwrap()).view_mut(to.unwrap());
        // SAFETY: the grid has the shape of both views.
        unsafe { launch.run() }.unwrap();
        assert_eq!(b.to_vec().unwrap(), [0.0, 3.0, 1.0, 0.0, 4.0, 2.0]);

        let launch = reverse.launch([6]).work_group([2]).array_mut(&mut b).local_memory(8);
        // SAFETY: there is an element and a local float for each work-item.
        unsafe { launch.run() }.unwrap();
        assert_eq!(b.to_vec().unwrap(), [3.0, 0.0, 0.0, 1.0, 2.0, 4.0]);
    }
}

#[test]
fn threads_share_one_kernel_and_each_gets_its_own_result() {
    let directory = tempfile::tempdir().unwrap();
    let ctx = Context::builder().cache_dir(directory.path()).build().unwrap();
    let x = Vector::from_slice(&ctx, [4], &X).unwrap();
    let work = |thread: u16| {
        let scale = ctx.program(&SOURCE).unwrap().kernel("scale").unwrap();
        let mut y = Vector::<f32>::zeros(&ctx, [4]).unwrap();
        for alpha in (0..200).map(|call| f32::from(thread * 200 + call)) {
            // SAFETY: both arrays have an element for each work-item.
            unsafe { scale.launch([4]).array(&x).value(alpha).array_mut(&mut y).run() }.unwrap();
            assert_eq!(y.to_vec().unwrap(), X.map(|value| alpha * value));
        }
    };
    crate::lifetimes::together(8, work);
    assert_eq!(ctx.cache().stats().source_builds, 1);
}

#[test]
fn a_bad_launch_is_an_error_that_names_the_argument() {
    let directory = tempfile::tempdir().unwrap();
    let ctx = Context::builder().cache_dir(directory.path()).build().unwrap();
    let program = ctx.program(&SOURCE).unwrap();
    let message = program.kernel("scael").unwrap_err().to_string();
    assert!(message.contains("scael") && message.contains("\"scale\""), "{message}");

    let [scale, reverse] = ["scale", "reverse_groups"].map(|name| program.kernel(name).unwrap());
    let x = Vector::from_slice(&ctx, [4], &X).unwrap();
    let foreign = Vector::<f32>::zeros(&Context::new().unwrap(), [4]).unwrap();
    let complex = Vector::<Complex32>::zeros(&ctx, [4]).unwrap();
    let mut y = Vector::from_slice(&ctx, [4], &X).unwrap();
    let mut refused = |launch: Launch<'_, 1>| {
        // SAFETY: each launch is refused, or would stay within the arrays' four elements.
        match unsafe { launch.array_mut(&mut y).run() } {
            Err(Error::InvalidArgument { argument, .. }) => argument,
            Ok(()) => "nothing",
            Err(other) => panic!("{other}"),
        }
    };
    let good = |grid| scale.launch([grid]).array(&x).value(2.0_f32);
    assert_eq!(refused(good(0)), "nothing");
    assert_eq!(refused(scale.launch([4]).array(&x)), "arguments");
    assert_eq!(refused(good(4).value(1)), "arguments");
    assert_eq!(refused(scale.launch([4]).array(&x).value(2.0_f64)), "arguments");
    assert_eq!(refused(scale.launch([4]).array(&foreign).value(2.0_f32)), "array");
    assert_eq!(refused(scale.launch([4]).array(complex.view().conj()).value(2.0_f32)), "array");
    let shifted = x.strided(1, [3], [1]).unwrap();
    assert_eq!(refused(scale.launch([3]).array(shifted).value(2.0_f32)), "array");
    assert_eq!(refused(reverse.launch([4]).local_memory(usize::MAX)), "local_memory");
    for size in [0, 3, scale.max_work_group() + 1] {
        assert_eq!(refused(good(4).work_group([size])), "work_group");
    }
    assert_eq!(y.to_vec().unwrap(), X);
}

#[test]
fn a_build_error_carries_the_compilers_log() {
    let directory = tempfile::tempdir().unwrap();
    let ctx = Context::builder().cache_dir(directory.path()).build().unwrap();
    let build = |text, options| ctx.program(&ProgramSource::new("mine", text, options)?);
    let error = build("kernel void k(global int* x) { *x = undeclared_name; }", "").unwrap_err();
    let Error::Build { program, log, .. } = error else { panic!("{error}") };
    assert!(program == "mine" && log.contains("undeclared_name"), "{log}");
    assert!(matches!(build("kernel void k() {}", "-no-such-option"), Err(Error::Build { .. })));
    for text in ["#include \"common.h\"", "k\0e\0r\0"] {
        assert!(matches!(build(text, ""), Err(Error::InvalidArgument { argument: "text", .. })));
    }
    assert!(build("", "").and_then(|program| program.kernel("k")).is_err());
}
