//! Assembles a program from types, constants, accessors and the pieces of `cl/`.

use std::fmt::{Display, Write as _};

use super::pieces;
use crate::element::ElementType;

/// Turns the binary of a program that must never run into one that may, or refuses it.
pub type Rewrite = fn(&[u8]) -> Option<Vec<u8>>;

/// A program with one entry point.
#[derive(Clone, Debug)]
pub struct Source {
    /// The entry point's name, which also names the cache entry.
    pub name: String,
    pub text: String,
    pub options: String,
    /// When set, the program built from `text` is only a step: its binary is rewritten and loaded.
    pub rewrite: Option<Rewrite>,
    has_bf16_rounding: bool,
    number: ElementType,
    /// Real numbers in `Lanes`.
    lanes: usize,
}

/// An OpenCL vector type, or the scalar itself for a width of 1.
fn vector(scalar: &str, width: usize) -> String {
    if width == 1 { scalar.to_owned() } else { format!("{scalar}{width}") }
}

impl Source {
    /// Starts a program that computes in the scalar type of `element`. It defines `Real`,
    /// `Number`, `PARTS` and `cl/number.cl`, and `ENTRY` as `<family>_<element>`.
    pub fn new(family: &str, element: ElementType) -> Self {
        let mut source = Self {
            name: format!("{family}_{element}"),
            text: String::new(),
            // PoCL counts warnings on the process's stderr.
            options: "-w".into(),
            rewrite: None,
            has_bf16_rounding: false,
            number: element.scalar(),
            lanes: element.parts(),
        };
        if element.real() == ElementType::F64 {
            source.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
        }
        let (name, real) = (source.name.clone(), source.real());
        source
            .define("ENTRY", name)
            .define("PARTS", element.parts())
            .line(format_args!("typedef {real} Real;"))
            .line(format_args!("typedef {} Number;", vector(real, element.parts())))
            .piece(pieces::NUMBER);
        source
    }

    fn real(&self) -> &'static str {
        if self.number.real() == ElementType::F64 { "double" } else { "float" }
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        let _ = writeln!(self.text, "{text}");
        self
    }

    pub fn define(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.line(format_args!("#define {name} {value}"))
    }

    /// Defines `name` as 1 or 0.
    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.define(name, u8::from(value))
    }

    pub fn piece(&mut self, piece: &str) -> &mut Self {
        self.line("").line(piece)
    }

    /// Lets later accessors of 1 or 4 elements use NVIDIA's instruction for bf16, which 8.0 and later have.
    pub fn round_bf16_natively(&mut self) -> &mut Self {
        self.has_bf16_rounding = true;
        self.piece(pieces::NVIDIA_BF16)
    }

    /// Appends a piece under definitions that end with it, so that it can be appended again.
    pub fn instance(&mut self, piece: &str, definitions: &[(&str, &dyn Display)]) -> &mut Self {
        for (name, value) in definitions {
            self.define(name, value);
        }
        self.piece(piece);
        for (name, _) in definitions {
            self.line(format_args!("#undef {}", name.split('(').next().unwrap_or(name)));
        }
        self
    }

    /// Defines `Lanes` as a vector of `width` Numbers (1 to 16 Reals), and `cl/lanes.cl`.
    pub fn lanes(&mut self, width: usize) -> &mut Self {
        self.lanes = width * self.number.parts();
        let lanes = vector(self.real(), self.lanes);
        self.define("WIDTH", width).line(format_args!("typedef {lanes} Lanes;"));
        if self.number.is_complex() {
            let swizzle = |pick: fn(usize) -> usize| -> String {
                let digits = (0..2 * width).map(|lane| format!("{:x}", pick(lane)));
                format!("(x).s{}", digits.collect::<String>())
            };
            let repeated = |pair: &str| format!("((Lanes)({}))", vec![pair; width].join(", "));
            self.define("REAL_PARTS(x)", swizzle(|lane| lane & !1))
                .define("IMAGINARY_PARTS(x)", swizzle(|lane| lane | 1))
                .define("SWAPPED_PARTS(x)", swizzle(|lane| lane ^ 1))
                .define("PART_SIGNS", repeated("1, -1"))
                .define("SPLAT(z)", repeated("(z).x, (z).y"));
        }
        self.piece(pieces::LANES)
    }

    /// After [`lanes`](Self::lanes), defines `cl/transpose.cl`.
    pub fn transposition(&mut self) -> &mut Self {
        let (lanes, parts) = (self.lanes, self.number.parts());
        let every_other = |first: usize| {
            let lanes = (0..lanes).filter(|lane| lane / parts % 2 == first);
            format!("(x).s{}", lanes.map(|lane| format!("{lane:x}")).collect::<String>())
        };
        self.define("EVEN_NUMBERS(x)", every_other(0))
            .define("ODD_NUMBERS(x)", every_other(1))
            .piece(pieces::TRANSPOSE)
    }

    /// Defines `<name>_t`, an element in memory, with `load_<name>(p)` and `store_<name>(p, x)`,
    /// which convert to and from Number. They need no more alignment than Rust gives the type.
    pub fn storage(&mut self, name: &str, element: ElementType) -> &mut Self {
        let part = part_type(element);
        if element.is_complex() {
            self.line(format_args!("typedef struct {{ {part} re, im; }} {name}_t;"));
        } else {
            self.line(format_args!("typedef {part} {name}_t;"));
        }
        self.accessors(name, "", "Number", element, self.number.parts(), false)
    }

    /// After [`storage`](Self::storage) and [`lanes`](Self::lanes), defines
    /// `load_<name>_lanes(p)` and `store_<name>_lanes(p, x)` for WIDTH elements side by side.
    /// With `aligned`, `p` must be a multiple of their size, which GPUs need for one wide access.
    pub fn lane_access(&mut self, name: &str, element: ElementType, aligned: bool) -> &mut Self {
        self.accessors(name, "_lanes", "Lanes", element, self.lanes, aligned)
    }

    fn accessors(
        &mut self,
        name: &str,
        suffix: &str,
        value: &str,
        element: ElementType,
        reals: usize,
        aligned: bool,
    ) -> &mut Self {
        let part = part_type(element);
        let [stored, floats, bits, wide] =
            [part, "float", "uint", self.real()].map(|scalar| vector(scalar, reals));
        let whole = aligned || reals == 1;
        let read = match whole {
            true => format!("*(const global {stored}*)p"),
            false => format!("vload{reals}(0, (const global {part}*)p)"),
        };
        let write = |value: String| match whole {
            true => format!("*(global {stored}*)p = {value};"),
            false => format!("vstore{reals}({value}, 0, (global {part}*)p);"),
        };
        let from_bf16 = format!("as_{floats}(convert_{bits}({read}) << 16)");
        let (fetch, load, store) = match element {
            // NVIDIA converts from and to global memory two bytes at a time, whatever the alignment.
            ElementType::F16 if aligned && reals > 1 => (
                format!("{stored} raw = {read}; "),
                format!("vloada_half{reals}(0, (const half*)&raw)"),
                format!(
                    "{stored} raw; vstorea_half{reals}_rte(x, 0, (half*)&raw); {}",
                    write("raw".into())
                ),
            ),
            ElementType::F16 => {
                let stem = vector("_half", reals);
                (
                    String::new(),
                    format!("vload{stem}(0, (const global half*)p)"),
                    format!("vstore{stem}_rte(x, 0, (global half*)p);"),
                )
            }
            ElementType::Bf16 if self.has_bf16_rounding => {
                (String::new(), from_bf16, write(format!("rounded_to_bf16x{reals}(x)")))
            }
            // Rounds to nearest even. A NaN is kept apart, as the carry could make it a number.
            ElementType::Bf16 => (
                String::new(),
                from_bf16,
                format!(
                    "{floats} single = convert_{floats}(x); {bits} raw = as_{bits}(single); \
                     raw = isnan(single) ? raw | 0x400000u : raw + 0x7fffu + (raw >> 16 & 1u); {}",
                    write(format!("convert_{stored}(raw >> 16)"))
                ),
            ),
            _ if stored == wide => (String::new(), read, write("x".into())),
            _ => (String::new(), read, write(format!("convert_{stored}(x)"))),
        };
        let same = self.number.real() == element.real();
        let load = if same { load } else { format!("convert_{wide}({load})") };
        self.line(format_args!(
            "INLINE {value} load_{name}{suffix}(const global {name}_t* p) {{ {fetch}return {load}; }}\n\
             INLINE void store_{name}{suffix}(global {name}_t* p, {value} x) {{ {store} }}"
        ))
    }
}

/// The OpenCL type that holds one real part. Half types are bits, so no extension is needed.
fn part_type(element: ElementType) -> &'static str {
    match element {
        ElementType::F16 | ElementType::Bf16 => "ushort",
        ElementType::F32 | ElementType::C32 => "float",
        ElementType::F64 | ElementType::C64 => "double",
    }
}
