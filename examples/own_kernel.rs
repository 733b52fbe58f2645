//! Caches a kernel of its own, and runs it on the result of a product. Run it twice: the second
//! process compiles nothing.

use std::time::Instant;

use kilnblas::{Context, Matrix, ProgramSource};

const SOFTMAX: &str = r"
// x[row, :] = exp(x[row, :]) / sum(exp(x[row, :])). One work-item takes one row.
kernel void softmax(global float* x, uint columns) {
    global float* row = x + get_global_id(0) * columns;
    float largest = -INFINITY, sum = 0;
    for (uint j = 0; j < columns; ++j) largest = fmax(largest, row[j]);
    for (uint j = 0; j < columns; ++j) sum += row[j] = exp((row[j] - largest) / TEMPERATURE);
    for (uint j = 0; j < columns; ++j) row[j] /= sum;
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ctx = Context::new()?;
    let start = Instant::now();
    let source = ProgramSource::new("softmax", SOFTMAX, "-D TEMPERATURE=2.0f")?;
    let softmax = ctx.program(&source)?.kernel("softmax")?;

    let queries = Matrix::from_slice(&ctx, [3, 2], &[1.0_f32, 0.0, 0.0, 2.0, 1.0, 1.0])?;
    let mut scores = Matrix::<f32>::zeros(&ctx, [3, 3])?;
    ctx.gemm(1.0, &queries, queries.view().t(), 0.0, &mut scores)?;
    // SAFETY: the arguments match the parameters, and the three work-items stay in their rows.
    unsafe { softmax.launch([3]).work_group([1]).array_mut(&mut scores).value(3_u32).run()? };

    // This read waits for the kernels, and then stores those that were compiled.
    for row in scores.to_vec()?.chunks(3) {
        println!("{row:.3?}");
        assert!((row.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
    let stats = ctx.cache().stats();
    println!(
        "{}: {:.1?}, {} programs compiled, {} loaded from disk",
        ctx.device().name,
        start.elapsed(),
        stats.source_builds,
        stats.disk_hits
    );
    Ok(())
}
