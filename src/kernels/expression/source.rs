//! Writes a formula out as OpenCL C.

use super::reduce::LONGEST_RUN;
use super::{Fold, Kind, Spec, Step, Task};
use crate::element::ElementType;
use crate::kernels::{Source, pieces};

const F32: Kind = Kind::Number(ElementType::F32);
const F64: Kind = Kind::Number(ElementType::F64);

impl Spec {
    pub fn generate(&self) -> Source {
        let (name, entry) = match self.task {
            Task::Assign(_) => ("assign", pieces::EXPRESSION_ASSIGN),
            Task::AssignDense(_) => ("assign_dense", pieces::EXPRESSION_ASSIGN_DENSE),
            Task::Reduce { .. } => ("fold", pieces::EXPRESSION_REDUCE),
        };
        let mut source = Source::new(name, self.shape.input);
        self.define_types(&mut source);
        self.define_parameters(&mut source);
        self.define_accesses(&mut source);
        self.define_totals(&mut source);
        source.piece(entry);
        source
    }

    fn steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.formula.steps.iter().enumerate()
    }

    /// The stored type of each input and then of each output. An index has none.
    fn places(&self) -> Vec<Option<Kind>> {
        let inputs = self.steps().filter_map(|(_, step)| match *step {
            Step::Array(stored) => Some(Some(stored)),
            Step::Index => Some(None),
            _ => None,
        });
        inputs.chain(self.outputs().into_iter().map(|(_, stored)| Some(stored))).collect()
    }

    fn outputs(&self) -> Vec<(&'static str, Kind)> {
        match self.task {
            Task::Assign(stored) | Task::AssignDense(stored) => vec![("result", stored)],
            Task::Reduce { has_positions, .. } => {
                let values = ("result", self.formula.kind(self.formula.result(has_positions)));
                [values]
                    .into_iter()
                    .chain(has_positions.then_some(("position", Kind::Integer)))
                    .collect()
            }
        }
    }

    fn define_types(&self, source: &mut Source) {
        let width = self.shape.width;
        let lanes: Vec<_> = (0..width).map(|lane| lane.to_string()).collect();
        let has_f64 = self.shape.input == ElementType::F64;
        source
            .define("WORK_ITEMS", self.shape.work_items)
            .define("WIDTH", width)
            .define("DEPTH", self.depth())
            .define("LONGEST_RUN", LONGEST_RUN)
            .define("LANE_NUMBERS", format_args!("((Mask)({}))", lanes.join(", ")))
            .flag("HAS_F64", has_f64)
            .piece(pieces::LEVEL1_TEAM)
            .piece(pieces::LEVEL1_WALK)
            .piece(pieces::ACTIVATION)
            .piece(pieces::EXPRESSION_COMMON);
        let mut define = |name: &str, part: &str, bits: &str, own: &[&str]| {
            let literal = if part == "float" { "x##f" } else { "x" };
            let real = if part == "float" { F32 } else { F64 };
            source.instance(
                &own.concat(),
                &[
                    ("TYPE", &name),
                    ("PART", &part),
                    ("BITS", &bits),
                    ("REAL_TYPE", &real),
                    ("REAL(x)", &literal),
                ],
            );
        };
        let [plain, ordered] = [pieces::EXPRESSION_PLAIN, pieces::EXPRESSION_ORDERED];
        define("mask", "int", "int", &[plain]);
        define("i32", "int", "int", &[plain, ordered, pieces::EXPRESSION_INTEGER]);
        define("f32", "float", "int", &[plain, ordered, pieces::EXPRESSION_REAL]);
        if has_f64 {
            define("f64", "double", "long", &[plain, ordered, pieces::EXPRESSION_REAL]);
        }
        if self.places().into_iter().flatten().any(is_half) {
            define("u16", "ushort", "short", &[plain, pieces::EXPRESSION_HALVES]);
        }
        for kind in [ElementType::C32, ElementType::C64].map(Kind::Number) {
            if self.formula.kinds().any(|used| used == kind) {
                define(&kind.to_string(), part(kind), "", &[pieces::EXPRESSION_COMPLEX]);
            }
        }
    }

    /// In the order of [`Bound::append_to`](super::Bound::append_to), which needs no padding.
    fn define_parameters(&self, source: &mut Source) {
        let places = self.places();
        let mut parameters: Vec<(String, String)> = Vec::new();
        let mut add = |kind: &str, name: String| parameters.push((kind.into(), name));
        (0..places.len()).for_each(|place| add("long4", format!("strides{place}")));
        add("long2", "extents".into());
        for (place, stored) in places.iter().enumerate() {
            add("long", format!("offset{place}"));
            if let Some(stored) = *stored {
                add(&format!("global {}*", part(stored)), format!("array{place}"));
            }
        }
        add("int", "wide".into());
        add("int", "conjugate".into());
        for (at, step) in self.steps() {
            if let Step::Scalar(kind) = *step {
                add(part(kind), format!("scalar{at}"));
            }
        }
        let typed: Vec<_> =
            parameters.iter().map(|(kind, name)| format!("{kind} {name}")).collect();
        let names: Vec<_> = parameters.into_iter().map(|(_, name)| name).collect();
        source.define("PARAMETERS", typed.join(", ")).define("ARGUMENTS", names.join(", "));
    }

    /// `Inputs`, `inputs_at`, and `put_<output>`. Inputs stay as they are stored, so that a GPU need
    /// not wait for one load before the next.
    fn define_accesses(&self, source: &mut Source) {
        let position = |place| format!("offset{place} + distance_to(index, strides{place})");
        let access = |place: usize, stored: Kind| {
            let parts = 1 + u8::from(stored.is_complex());
            if let Task::AssignDense(_) = self.task {
                let at = format!("distance_to((long4)(index.s012, 0), strides{place}) + index.s3");
                return format!("array{place} + {parts} * (offset{place} + {at}), 1, WIDTH, true");
            }
            let start = format!("array{place} + {parts} * ({})", position(place));
            format!("{start}, strides{place}.s3, count, wide >> {place} & 1")
        };
        let inputs = self.steps().filter(|(_, step)| matches!(step, Step::Array(_) | Step::Index));
        let (mut fields, mut loads, mut places) = (String::new(), String::new(), 0);
        for (at, step) in inputs {
            let (kind, value) = match *step {
                Step::Array(stored) => {
                    let kind = in_memory(stored);
                    let value = format!("fetch_{kind}({})", access(places, stored));
                    match stored.is_complex() {
                        true => {
                            (kind, format!("conj_if_{stored}(conjugate >> {places} & 1, {value})"))
                        }
                        false => (kind, value),
                    }
                }
                _ => (
                    "i32".into(),
                    format!("indices_from({}, strides{places}.s3)", position(places)),
                ),
            };
            fields += &format!("Lanes_{kind} v{at}; ");
            loads += &format!("    in.v{at} = {value};\n");
            places += 1;
        }
        source.line(format_args!(
            "typedef struct {{ {fields}int none; }} Inputs;\n\
             INLINE Inputs inputs_at(long4 index, int count, PARAMETERS) {{\n    Inputs in;\n{loads}    return in;\n}}"
        ));
        for (place, (name, stored)) in (places..).zip(self.outputs()) {
            let value = if is_half(stored) { format!("to_{stored}(x)") } else { "x".into() };
            source.line(format_args!(
                "INLINE void put_{name}(long4 index, int count, Lanes_{} x, PARAMETERS) {{ put_{}({}, {value}); }}",
                stored.computed(),
                in_memory(stored),
                access(place, stored),
            ));
        }
    }

    /// The totals of rows that the formula holds, and then its result.
    fn define_totals(&self, source: &mut Source) {
        let statistics: Vec<_> = (self.steps())
            .filter_map(|(at, step)| match *step {
                Step::OfRow { fold, operand } => Some((at, fold, operand)),
                _ => None,
            })
            .collect();
        let field = |step: usize| format!("Lanes_{} v{step}; ", self.formula.kind(step));
        let fields: String = statistics.iter().map(|&(at, ..)| field(at)).collect();
        let shared = match self.task {
            Task::Reduce { has_positions, .. } => {
                let positions = if has_positions { "Mask position;" } else { "" };
                format!("{}{positions}", field(self.formula.result(has_positions)))
            }
            Task::Assign(_) | Task::AssignDense(_) => format!("union {{ {fields}int none; }} any;"),
        };
        let shares = matches!(self.task, Task::Reduce { .. }) || !statistics.is_empty();
        source
            .line(format_args!("typedef struct {{ {fields}int none; }} Statistics;"))
            .define("SHARED_FIELDS", shared)
            .define("DECLARE_SHARED", if shares { "local Shared shared[WORK_ITEMS]" } else { "" })
            .piece(pieces::EXPRESSION_PACKS);

        let mut finding = String::new();
        for (at, fold, operand) in statistics {
            self.define_fold(source, &at.to_string(), fold, operand, None);
            let (function, columns) = match self.task {
                Task::AssignDense(_) => (format!("of_held_row_{at}(in, step, left"), "columns"),
                _ => (format!("of_row_{at}(band"), "size.s2"),
            };
            let total = format!("{function}, team, shared, &known, ARGUMENTS)");
            finding += &match fold {
                Fold::Mean => {
                    format!("known.v{at} = shrunk_{}({total}, {columns}); ", self.formula.kind(at))
                }
                _ => format!("known.v{at} = {total}; "),
            };
        }
        let last = self.formula.result(false);
        let Task::Reduce { fold, has_positions } = self.task else {
            self.define_value(source, "RESULT", last);
            source.define("FIND_STATISTICS", finding);
            return;
        };
        let values = self.formula.result(has_positions);
        self.define_fold(source, "result", fold, values, has_positions.then_some(last));
        source.flag("HAS_POSITIONS", has_positions);
        if let kind @ Kind::Number(_) = self.formula.kind(values) {
            source.define("SHRUNK", format_args!("shrunk_{kind}"));
        }
    }

    fn define_fold(
        &self,
        source: &mut Source,
        name: &str,
        fold: Fold,
        values: usize,
        positions: Option<usize>,
    ) {
        let kind = self.formula.kind(values);
        let (combine, start) = match (fold, kind == Kind::Integer) {
            (Fold::Sum | Fold::Mean, _) => ("add", "0"),
            (Fold::Product, _) => ("multiply", "1"),
            (Fold::Minimum, false) => ("minimum", "INFINITY"),
            (Fold::Minimum, true) => ("minimum", "INT_MAX"),
            (Fold::Maximum, false) => ("maximum", "-INFINITY"),
            (Fold::Maximum, true) => ("maximum", "INT_MIN"),
        };
        let term = format!("term_{name}");
        self.define_value(source, &term, values);
        if let Some(positions) = positions {
            self.define_value(source, "position_of_term", positions);
            source.define("POSITION", "position_of_term");
        }
        source.instance(
            pieces::EXPRESSION_FOLD,
            &[
                ("FOLD", &name),
                ("TYPE", &kind),
                ("TERM", &term),
                ("START", &start),
                ("COMBINE", &format_args!("{combine}_{kind}")),
            ],
        );
    }

    /// A function that computes the steps up to `last`. The compiler drops those that it does not need.
    fn define_value(&self, source: &mut Source, name: &str, last: usize) {
        let kind = |step: usize| self.formula.kind(step);
        source.line(format_args!(
            "INLINE Lanes_{} {name}(Inputs in, const Statistics* known, PARAMETERS) {{",
            kind(last)
        ));
        for (at, step) in self.steps().take(last + 1) {
            let value = match step {
                Step::Array(stored) if is_half(*stored) => format!("from_{stored}(in.v{at})"),
                Step::Array(_) | Step::Index => format!("in.v{at}"),
                Step::Scalar(kind) => format!("constant_{kind}(scalar{at})"),
                Step::OfRow { .. } => format!("known->v{at}"),
                Step::Apply { function, operands, .. } => {
                    let names: Vec<_> = operands.iter().map(|step| format!("v{step}")).collect();
                    format!(
                        "{function}_{}({})",
                        kind(operands[operands.len() - 1]),
                        names.join(", ")
                    )
                }
            };
            source.line(format_args!("    Lanes_{} v{at} = {value};", kind(at)));
        }
        source.line(format_args!("    return v{last};\n}}"));
    }
}

fn is_half(stored: Kind) -> bool {
    stored != stored.computed()
}

fn in_memory(stored: Kind) -> String {
    if is_half(stored) { "u16".into() } else { stored.to_string() }
}

/// The OpenCL type that holds one real part.
fn part(stored: Kind) -> &'static str {
    match stored.part() {
        _ if is_half(stored) => "ushort",
        F32 => "float",
        F64 => "double",
        _ => "int",
    }
}
