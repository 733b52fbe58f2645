//! The moduli by which f64 is emulated, and the constants that follow from them.

use crate::kernels::Source;

/// They have no common factors, and their residues fit a byte. The first is left out where the
/// others are enough.
pub const MODULI: [u32; 16] =
    [193, 197, 199, 211, 217, 223, 227, 229, 233, 239, 241, 247, 251, 253, 255, 256];
/// The binary places of a weight's share of the moduli's product.
const SHARE_BITS: u32 = 19;

/// The product of the moduli from `first` on.
fn product(first: usize) -> u128 {
    MODULI[first..].iter().map(|&modulus| u128::from(modulus)).product()
}

/// The norm that lines may have for the moduli from `first` on. By Cauchy and Schwarz, their dot
/// products then stay a safe distance within half of the moduli's product.
pub fn largest_norm(first: usize) -> f64 {
    (0.49 * product(first) as f64).sqrt()
}

fn table(source: &mut Source, declaration: &str, entries: impl Iterator<Item = String>) {
    let entries = entries.collect::<Vec<_>>().join(", ");
    source.line(format_args!("constant {declaration}[] = {{{entries}}};"));
}

/// Defines `MODULI`: each with 2^32 over it.
pub fn define_moduli(source: &mut Source) {
    let entry = |modulus: u32| format!("(uint2)({modulus}, {})", (1 << 32) / u64::from(modulus));
    table(source, "uint2 MODULI", MODULI.into_iter().map(entry));
}

/// Defines `POWERS`: each modulus with its least residues of 2^16, 2^32 and 2^48; and `RECIPROCALS`.
pub fn define_powers(source: &mut Source) {
    let entry = |modulus: u32| {
        let modulus = i64::from(modulus);
        let least = |bits: u32| ((1 << bits) + modulus / 2) % modulus - modulus / 2;
        format!("(float4)({modulus}, {}, {}, {})", least(16), least(32), least(48))
    };
    table(source, "float4 POWERS", MODULI.into_iter().map(entry));
    let reciprocal = |modulus: u32| format!("{:e}f", 1.0 / modulus as f32);
    table(source, "float RECIPROCALS", MODULI.into_iter().map(reciprocal));
}

/// Defines the Chinese remainder theorem's `WEIGHTS` in four words each, their `SHARES` of the
/// moduli's product, and `MINUS_PRODUCT`: first with all the moduli, then without the first.
pub fn define_weights(source: &mut Source) {
    let words = |value: u128| {
        let [a, b, c, d] = [0, 32, 64, 96].map(|shift| (value >> shift) as u32);
        format!("(uint4)({a}u, {b}u, {c}u, {d}u)")
    };
    // A weight is 1 modulo its own modulus, and 0 modulo the others.
    let weights = [0, 1].into_iter().flat_map(|first| {
        MODULI.into_iter().map(u128::from).enumerate().map(move |(at, modulus)| {
            let others = product(first) / modulus;
            let inverse = (1..modulus).find(|it| at >= first && others * it % modulus == 1);
            let inverse = inverse.unwrap_or(0);
            (others * inverse, ((inverse << SHARE_BITS) + modulus / 2) / modulus)
        })
    });
    table(source, "uint4 WEIGHTS", weights.clone().map(|(weight, _)| words(weight)));
    table(source, "uint SHARES", weights.map(|(_, share)| share.to_string()));
    let negated = [0, 1].map(|first| words(product(first).wrapping_neg()));
    table(source, "uint4 MINUS_PRODUCT", negated.into_iter());
    source.define("SHARE_BITS", SHARE_BITS);
}
