//! Values that several subcommands read: shapes, transpositions and durations.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use kilnblas::{ElementType, Precision, Workload};

/// The sizes of a product, written `MxNxK`, `MxN` or `N`, after `COUNT@` for a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub count: usize,
    pub m: usize,
    pub n: usize,
    /// Absent in the form `MxN`, which describes one matrix.
    pub k: Option<usize>,
}

impl Shape {
    pub const fn product(count: usize, m: usize, n: usize, k: usize) -> Self {
        Self { count, m, n, k: Some(k) }
    }

    pub const fn cube(size: usize) -> Self {
        Self::product(1, size, size, size)
    }

    /// The product of these sizes. One matrix means its product with a vector.
    pub fn workload(
        self,
        element: ElementType,
        transpose: Transpose,
        precision: Option<Precision>,
    ) -> Workload {
        let (n, k) = self.k.map_or((1, self.n), |k| (self.n, k));
        self.with_options(Workload::gemm(element, self.m, n, k), transpose, precision)
    }

    /// The named routine at these sizes.
    pub fn routine(
        self,
        name: &str,
        element: ElementType,
        transpose: Transpose,
        precision: Option<Precision>,
    ) -> kilnblas::Result<Workload> {
        // One size gives a solve one right-hand side, as it does in the benchmark.
        let has_one_side = name.trim().eq_ignore_ascii_case("solve") && self.k.is_some();
        let n = if has_one_side && self.m == self.n { 1 } else { self.n };
        let workload = Workload::routine(name, element, self.m, n, self.k.unwrap_or(1))?;
        Ok(self.with_options(workload, transpose, precision))
    }

    fn with_options(
        self,
        workload: Workload,
        transpose: Transpose,
        precision: Option<Precision>,
    ) -> Workload {
        let workload = workload.batch(self.count).transposed(transpose.a, transpose.b);
        precision.into_iter().fold(workload, Workload::precision)
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Other libraries take sizes as C's int.
        let size = |part: &str| match part.trim().parse::<i32>() {
            Ok(size @ 1..) => Ok(size as usize),
            _ => Err(format!(
                "{part:?} is not a size from 1 to {}; write a shape as in 512x256x64",
                i32::MAX
            )),
        };
        let (count, sizes) = text.split_once('@').unwrap_or(("1", text));
        let count = size(count)?;
        match sizes.split(['x', 'X', '×']).map(size).collect::<Result<Vec<_>, _>>()?[..] {
            [size] => Ok(Self { count, ..Self::cube(size) }),
            [m, n] => Ok(Self { count, m, n, k: None }),
            [m, n, k] => Ok(Self::product(count, m, n, k)),
            _ => Err("a shape has at most three sizes, as in 512x256x64".into()),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = if self.count == 1 { String::new() } else { format!("{}@", self.count) };
        let k = self.k.map(|k| format!("x{k}")).unwrap_or_default();
        formatter.pad(&format!("{count}{}x{}{k}", self.m, self.n))
    }
}

/// Which of the row-major operands A and B are stored transposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transpose {
    pub a: bool,
    pub b: bool,
}

impl FromStr for Transpose {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (a, b) = match text.trim().to_ascii_lowercase().as_str() {
            "nn" | "n" => (false, false),
            "nt" => (false, true),
            "tn" | "t" => (true, false),
            "tt" => (true, true),
            _ => return Err("expected nn, nt, tn or tt".into()),
        };
        Ok(Self { a, b })
    }
}

impl Display for Transpose {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["nn", "nt", "tn", "tt"][2 * usize::from(self.a) + usize::from(self.b)])
    }
}

/// Reads `200ms`, `1.5s`, `2m`, `1h`, or a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "ms" => Some(1e-3),
        "" | "s" | "sec" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    let seconds = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    match seconds {
        Some(seconds) if seconds > 0.0 && seconds <= 86_400.0 => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a positive time of at most 24h, such as 200ms, 60s or 5m".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_read_in_every_form() {
        for (text, shown) in
            [("2x3x4", "2x3x4"), ("7", "7x7x7"), (" 2 X 3 ", "2x3"), ("96@5×5×2", "96@5x5x2")]
        {
            assert_eq!(text.parse::<Shape>().unwrap().to_string(), shown);
        }
        for text in ["", "0x1x1", "1x2x3x4", "-1", "0@4", "4@", "1x2147483648x1", "axb"] {
            assert!(text.parse::<Shape>().is_err(), "{text}");
        }
    }

    #[test]
    fn durations_take_units() {
        for (text, milliseconds) in [("60s", 60_000), ("1.5", 1500), ("2 MIN", 120_000), ("5ms", 5)]
        {
            assert_eq!(duration(text).unwrap().as_millis(), milliseconds);
        }
        for text in ["", "0", "-1s", "nan", "inf", "1e99", "3 weeks"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
