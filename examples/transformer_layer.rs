//! One decoder layer of a transformer in f16: several heads, a batch and a causal mask.
//!
//! It uploads the weights and the input once, downloads the output once, and checks it on the host.
//! With `--large` it times a layer of 32 x 512 tokens and width 1024 instead.

use std::error::Error;
use std::time::Instant;

use kilnblas::{Activation, Context, DeviceArray, Expr, Gemm, Matrix, Result, View, f16};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

const EPSILON: f32 = 1e-5;

#[derive(Clone, Copy)]
struct Sizes {
    batch: usize,
    tokens: usize,
    heads: usize,
    width: usize,
}

/// Each matrix has a row for each output.
struct Weights<'a> {
    attention_in: View<'a, f16, 2>,
    attention_out: View<'a, f16, 2>,
    up: View<'a, f16, 2>,
    down: View<'a, f16, 2>,
    /// The gains and biases of the first norm, then those of the second.
    norms: View<'a, f16, 2>,
}

/// `x += attention(norm(x))`, then `x += down(gelu(up(norm(x))))`. Each row of x is a token.
fn layer(ctx: &Context, sizes: Sizes, w: &Weights, x: &mut Matrix<f16>) -> Result<()> {
    let Sizes { batch, tokens, heads, width } = sizes;
    let (rows, depth) = (batch * tokens, width / heads);
    let norm = |x: &Matrix<f16>, which: usize| -> Result<Matrix<f16>> {
        (x.expr().layer_norm(EPSILON) * w.norms.row(2 * which)? + w.norms.row(2 * which + 1)?)
            .eval()
    };

    let mut qkv = Matrix::<f16>::zeros(ctx, [rows, 3 * width])?;
    ctx.gemm(1.0, &norm(x, 0)?, w.attention_in.t(), 0.0, &mut qkv)?;
    let by_head = qkv.reshape([batch, tokens, 3 * heads, depth])?.permuted_axes([0, 2, 1, 3])?;
    let [q, k, v] = [0, 1, 2].map(|part| by_head.slice(1, part * heads..(part + 1) * heads));

    // softmax(Q Kᵀ / √depth) V, where no token sees a later one.
    let mut scores = DeviceArray::<f16, 4>::zeros(ctx, [batch, heads, tokens, tokens])?;
    ctx.gemm((depth as f32).sqrt().recip(), q?, k?.t(), 0.0, &mut scores)?;
    let is_later = Expr::column().greater(Expr::row());
    scores.update(|scores| is_later.select(f32::NEG_INFINITY, scores).softmax())?;
    let mut mixed = Matrix::<f16>::zeros(ctx, [rows, width])?;
    let by_head = mixed.view_mut().reshape([batch, tokens, heads, depth])?;
    ctx.gemm(1.0, &scores, v?, 0.0, by_head.permuted_axes([0, 2, 1, 3])?)?;
    ctx.gemm(1.0, &mixed, w.attention_out.t(), 1.0, &mut *x)?;

    let mut hidden = Matrix::<f16>::zeros(ctx, [rows, 4 * width])?;
    Gemm::new(&norm(x, 1)?, w.up.t()).activation(Activation::GeluTanh).run(ctx, &mut hidden)?;
    ctx.gemm(1.0, &hidden, w.down.t(), 1.0, x)
}

fn main() -> Result<(), Box<dyn Error>> {
    let is_large = std::env::args().any(|argument| argument == "--large");
    let sizes = match is_large {
        true => Sizes { batch: 32, tokens: 512, heads: 16, width: 1024 },
        false => Sizes { batch: 3, tokens: 40, heads: 4, width: 64 },
    };
    let (width, rows) = (sizes.width, sizes.batch * sizes.tokens);

    // One matrix holds the weights, the norms and the input, in that order.
    let mut rng = fastrand::Rng::with_seed(1);
    let data = Array2::from_shape_fn((12 * width + 4 + rows, width), |(row, _)| {
        let scale = if row < 12 * width { 3.0 / (width as f32).sqrt() } else { 2.0 };
        f16::from_f32(scale * (rng.f32() - 0.5))
    });
    let ctx = Context::new()?;
    let uploaded = Matrix::from_ndarray(&ctx, &data)?;
    let blocks = |start: usize, end: usize| uploaded.slice(0, start * width..end * width);
    let (norms, input) = uploaded.slice(0, 12 * width..)?.split_at(0, 4)?;
    let weights = Weights {
        attention_in: blocks(0, 3)?,
        attention_out: blocks(3, 4)?,
        up: blocks(4, 8)?,
        down: blocks(8, 12)?.reshape([width, 4 * width])?,
        norms,
    };

    for _ in 0..if is_large { 10 } else { 0 } {
        let start = Instant::now();
        layer(&ctx, sizes, &weights, &mut input.to_array()?)?;
        ctx.finish()?;
        println!("{:.2?} on {}", start.elapsed(), ctx.device().name);
    }
    let mut x = input.to_array()?;
    layer(&ctx, sizes, &weights, &mut x)?;
    let found = x.to_ndarray()?.mapv(f16::to_f32);

    // The host is slow, so for the large layer it checks only the first sequence.
    let checked = if is_large { sizes.tokens } else { rows };
    let right = on_the_host(sizes, &data.mapv(f16::to_f32), checked);
    let error =
        (&found.slice(s![..checked, ..]) - &right).pow2().sum().sqrt() / right.pow2().sum().sqrt();
    println!("{rows} tokens of width {width}: the relative error is {error:.1e}");
    if error < 3e-3 { Ok(()) } else { Err("the device and the host disagree".into()) }
}

/// The same layer in f32 for the first `rows` tokens, one token and head at a time.
fn on_the_host(
    Sizes { tokens, heads, width, .. }: Sizes,
    data: &Array2<f32>,
    rows: usize,
) -> Array2<f32> {
    let blocks = |start: usize, end: usize| data.slice(s![start * width..end * width, ..]);
    let (norms, input) = data.slice(s![12 * width..12 * width + 4 + rows, ..]).split_at(Axis(0), 4);
    let norm = |x: ArrayView2<f32>, which: usize| {
        let mut normed = x.to_owned();
        for mut row in normed.rows_mut() {
            let (mean, spread) = (row.sum() / width as f32, (row.var(0.0) + EPSILON).sqrt());
            let scaled = (&row - mean) / spread * norms.row(2 * which);
            row.assign(&(scaled + norms.row(2 * which + 1)));
        }
        normed
    };

    let (qkv, depth) = (norm(input, 0).dot(&blocks(0, 3).t()), width / heads);
    let mut mixed = Array2::zeros((rows, width));
    for (row, head) in ndarray::indices((rows, heads)) {
        let columns = |part: usize| part * width + head * depth..part * width + (head + 1) * depth;
        let [k, v] = [1, 2].map(|part| qkv.slice(s![row - row % tokens..=row, columns(part)]));
        let powers: Array1<f32> =
            (k.dot(&qkv.slice(s![row, columns(0)])) / (depth as f32).sqrt()).exp();
        mixed.slice_mut(s![row, columns(0)]).assign(&(powers.dot(&v) / powers.sum()));
    }
    let x = &input + &mixed.dot(&blocks(3, 4).t());
    let gelu = |x: f32| x / 2.0 * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh());
    let hidden = norm(x.view(), 1).dot(&blocks(4, 8).t()).mapv(gelu);
    let down = blocks(8, 12).into_shape_with_order((width, 4 * width)).expect("whole rows");
    x + hidden.dot(&down.t())
}
