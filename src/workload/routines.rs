//! Every routine but the product, called on operands that have sizes and no data.

use num_complex::Complex64;

use super::solvers::Solver;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::Planner;
use crate::kernels::level1::{Map, Reduce, Reduction};
use crate::kernels::level2::{Form, MatrixVector, StoredMatrix, Term, Triangular};
use crate::kernels::level3::{
    Action, HalfMatrix, RankUpdate, SymmetricProduct, Symmetry, TriangleProblem,
};
use crate::kernels::solvers::Method;
use crate::layout::Layout;
use crate::problem::{Operand, Precision, Slot, Structure, Triangle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Storage {
    Full,
    Band,
    Packed,
}

/// Routines whose plans differ in nothing but their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    VectorMap,
    MatrixMap,
    Reduce,
    WideDot,
    Rotation,
    RowSums,
    ColumnSums,
    Gbmv,
    Symv(Storage),
    Trmv(Storage),
    Trsv(Storage),
    Ger,
    Syr(Storage),
    Symm,
    Syrk,
    Syr2k,
    Gemmt,
    Triangle(Action),
    Solver(Solver),
}

const NAMES: &[(Kind, &str)] = &[
    (Kind::VectorMap, "swap scal copy axpy axpby rot rotm"),
    (Kind::MatrixMap, "scaled_copy omatcopy add hadamard convert"),
    (Kind::Reduce, "dot dotu dotc nrm2 asum iamax sum min max"),
    (Kind::WideDot, "dsdot sdsdot"),
    (Kind::Rotation, "rotg rotmg"),
    (Kind::RowSums, "row_sums"),
    (Kind::ColumnSums, "column_sums"),
    (Kind::Gbmv, "gbmv"),
    (Kind::Symv(Storage::Full), "symv hemv"),
    (Kind::Symv(Storage::Band), "sbmv hbmv"),
    (Kind::Symv(Storage::Packed), "spmv hpmv"),
    (Kind::Trmv(Storage::Full), "trmv"),
    (Kind::Trmv(Storage::Band), "tbmv"),
    (Kind::Trmv(Storage::Packed), "tpmv"),
    (Kind::Trsv(Storage::Full), "trsv"),
    (Kind::Trsv(Storage::Band), "tbsv"),
    (Kind::Trsv(Storage::Packed), "tpsv"),
    (Kind::Ger, "ger geru gerc"),
    (Kind::Syr(Storage::Full), "syr her syr2 her2"),
    (Kind::Syr(Storage::Packed), "spr hpr spr2 hpr2"),
    (Kind::Symm, "symm hemm"),
    (Kind::Syrk, "syrk herk"),
    (Kind::Syr2k, "syr2k her2k"),
    (Kind::Gemmt, "gemmt gemmtr"),
    (Kind::Triangle(Action::Multiply), "trmm"),
    (Kind::Triangle(Action::Solve), "trsm"),
    (Kind::Solver(Solver::Factor(Method::Lu)), "lu"),
    (Kind::Solver(Solver::Factor(Method::Cholesky)), "cholesky"),
    (Kind::Solver(Solver::Factor(Method::Qr)), "qr"),
    (Kind::Solver(Solver::Inverse), "inverse"),
    (Kind::Solver(Solver::Solve), "solve"),
    (Kind::Solver(Solver::LeastSquares), "least_squares"),
];

const ONE: Complex64 = Complex64::ONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routine {
    pub name: &'static str,
    kind: Kind,
}

/// A routine with its operands.
pub struct Sample {
    routine: Routine,
    element: ElementType,
    precision: Precision,
    /// The first input, and the output or other input.
    a: Operand,
    b: Operand,
    /// What `a` stands for in level 2.
    structure: Structure,
    triangle: Triangle,
}

impl Routine {
    pub fn find(wanted: &str, element: ElementType) -> Result<Self> {
        let all = || {
            NAMES
                .iter()
                .flat_map(|&(kind, names)| names.split(' ').map(move |name| Self { name, kind }))
        };
        let Some(routine) = all().find(|routine| routine.name == wanted) else {
            let names: Vec<_> = all().map(|routine| routine.name).collect();
            let fault = match wanted {
                "eigh" | "eigvalsh" | "svd" | "pinv" | "least_squares_svd" => {
                    format!("{wanted} has no one plan, since it reads results on the way")
                }
                _ => format!("no routine is called {wanted:?}"),
            };
            let products = "gemm, gemv, gemm_i8, gemm_mixed, gemv_mixed";
            let reason = format!("{fault}; use {products}, {}", names.join(", "));
            return Err(Error::invalid("name", reason));
        };
        let exists = match (routine.kind, routine.name) {
            (_, "rotm" | "rotmg" | "min" | "max") => element == element.real(),
            (Kind::WideDot, _) => element == ElementType::F32,
            (Kind::VectorMap | Kind::MatrixMap, name) if name != "rot" => true,
            _ => element == element.scalar(),
        };
        match exists {
            true => Ok(routine),
            false => Err(Error::invalid("element", format!("there is no {wanted} in {element}"))),
        }
    }

    pub fn sample(
        self,
        element: ElementType,
        [batch, m, n, k]: [usize; 4],
        transposed: [bool; 2],
        precision: Precision,
    ) -> Result<Sample> {
        let is_level3 = matches!(
            self.kind,
            Kind::Symm | Kind::Syrk | Kind::Syr2k | Kind::Gemmt | Kind::Triangle(_)
        );
        if batch != 1
            && !is_level3
            && !matches!(self.kind, Kind::MatrixMap | Kind::Trsv(Storage::Full) | Kind::Solver(_))
        {
            return Err(Error::invalid("workload", format!("{} takes no batch", self.name)));
        }
        let storage = match self.kind {
            Kind::Symv(storage)
            | Kind::Trmv(storage)
            | Kind::Trsv(storage)
            | Kind::Syr(storage) => storage,
            Kind::Gbmv => Storage::Band,
            _ => Storage::Full,
        };
        let vector = [1, m];
        let shapes = match (self.kind, storage) {
            (_, Storage::Band) => [[m, k.saturating_add(1)], vector],
            (_, Storage::Packed) => [[1, m.saturating_mul(m.saturating_add(1)) / 2], vector],
            (Kind::VectorMap | Kind::Reduce | Kind::WideDot | Kind::Rotation, _) => [vector; 2],
            (Kind::MatrixMap, _) => [[m, n]; 2],
            (Kind::Solver(solver), _) => solver.shapes([m, n, k]),
            (Kind::RowSums | Kind::ColumnSums | Kind::Ger, _) => [[m, n], [1, m.max(n)]],
            (Kind::Symm | Kind::Triangle(_), _) => [[m, m], [m, n]],
            (Kind::Syrk | Kind::Syr2k | Kind::Gemmt, _) => [[m, k], [m, m]],
            _ => [[m, m], vector],
        };
        let operand = |index: usize| -> Result<Operand> {
            let [rows, columns] = shapes[index];
            let layout = match transposed[index] && rows > 1 && storage == Storage::Full {
                true => Layout::row_major([batch, columns, rows])?.swap_axes(1, 2),
                false => Layout::row_major([batch, rows, columns])?,
            };
            Ok(Operand { slot: Slot::Operand(index), layout })
        };
        let (a, b) = (operand(0)?, operand(1)?);
        let matrix = Layout::row_major(shapes[0])?;
        let structure = match (self.kind, storage) {
            (Kind::Gbmv, _) => Structure::band(matrix.swap_axes(0, 1), m, [k - k / 2, k / 2])?,
            (_, Storage::Band) => Structure::half_band(matrix.swap_axes(0, 1), Triangle::Lower)?,
            (_, Storage::Packed) => Structure::packed(matrix.index_axis(0, 0)?, Triangle::Lower)?,
            (Kind::Symv(_) | Kind::Trmv(_) | Kind::Trsv(_) | Kind::Syr(_), _) => {
                Structure::half(matrix, Triangle::Lower)?
            }
            _ => Structure::full(matrix),
        };
        let (structure, triangle) = match transposed[0] {
            true => (structure.transposed(), Triangle::Upper),
            false => (structure, Triangle::Lower),
        };
        let precision = if is_level3 { precision } else { Precision::Ieee };
        Ok(Sample { routine: self, element, precision, a, b, structure, triangle })
    }
}

impl Sample {
    /// In elements.
    pub fn largest_operand(&self) -> usize {
        self.a.layout.len().max(self.b.layout.len())
    }

    pub fn append(&self, planner: &mut Planner) {
        let Self { routine: Routine { name, kind }, element, a, b, structure, triangle, .. } =
            *self;
        planner.precision = self.precision;
        let hermitian = name.starts_with('h') && element.is_complex();
        let (symmetry, stored) = (Symmetry::new(hermitian), StoredMatrix::new(a.slot, structure));
        let half = |square| HalfMatrix { square, triangle };
        let vector = |length: usize| b.narrow(2, 0..length);
        let matrix_vector =
            |form| MatrixVector { element, form, alpha: ONE, a: stored, x: b, beta: ONE, y: b };
        let triangular = Triangular { element, a: stored, triangle, unit_diagonal: false, x: b };
        let solve = |action, b| TriangleProblem {
            element,
            action,
            alpha: ONE,
            a: half(a),
            unit_diagonal: false,
            b,
        };
        let update =
            RankUpdate { element, symmetry, alpha: ONE, a, b: None, beta: ONE, c: half(b) };
        let term =
            |[rows, columns]: [usize; 2]| Term { alpha: ONE, x: vector(rows), y: vector(columns) };
        let sum = Reduce::of_one(Reduction::Sum, element, a, b);
        match kind {
            Kind::VectorMap | Kind::MatrixMap => planner.map(&Map::copy(element, a, b)),
            Kind::Reduce => planner.reduce(&sum),
            Kind::WideDot => planner.reduce(&Reduce { accumulator: ElementType::F64, ..sum }),
            Kind::Rotation => planner.rotation(element, [a; 4], None),
            Kind::RowSums => planner.row_sums(element, a, b),
            Kind::ColumnSums => planner.row_sums(element, a.transposed(), b),
            Kind::Gbmv => planner.matrix_vector(&matrix_vector(Form::General)),
            Kind::Symv(_) => planner.matrix_vector(&matrix_vector(Form::Symmetric)),
            Kind::Trmv(_) => planner.triangular_product(&triangular),
            Kind::Trsv(_) if b.layout.shape[0] == 1 => planner.triangular_solve(&triangular),
            Kind::Trsv(_) => planner.apply_triangle(&solve(Action::Solve, b.transposed())),
            Kind::Ger | Kind::Syr(_) => {
                let term = term(structure.shape);
                planner.rank_update(
                    element,
                    stored,
                    hermitian,
                    (term, name.ends_with('2').then_some(term)),
                );
            }
            Kind::Symm => planner.symm(&SymmetricProduct {
                element,
                symmetry,
                alpha: ONE,
                a: half(a),
                b,
                beta: ONE,
                c: b,
            }),
            Kind::Syrk => planner.syrk(&update),
            Kind::Syr2k => planner.syrk(&RankUpdate { b: Some(a), ..update }),
            Kind::Gemmt => {
                planner.multiply(element, (ONE, a, a.transposed()), (ONE, b), Some(triangle.into()))
            }
            Kind::Triangle(action) => planner.apply_triangle(&solve(action, b)),
            Kind::Solver(solver) => solver.append(planner, element, [a, b]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capabilities::Device;
    use crate::kernels::{Plan, RuledOut};
    use crate::select::Selector;
    use crate::tuning::Table;

    fn plan(
        device: &Device,
        name: &str,
        sizes: [usize; 4],
        transposed: [bool; 2],
        ruled_out: &RuledOut,
    ) -> Plan {
        let selector = Selector::with_table(device, &Table::for_device(device), true);
        let routine = Routine::find(name, ElementType::F32).unwrap();
        let sample = routine.sample(ElementType::F32, sizes, transposed, Precision::Ieee).unwrap();
        Planner::new(device, &selector, ruled_out, 256 << 20).plan(|planner| sample.append(planner))
    }

    fn devices() -> [Device; 3] {
        [Device::simulated_hopper(), Device::simulated_gpu(), Device::simulated_cpu()]
    }

    #[test]
    fn every_routine_plans_without_a_device_and_avoids_what_is_ruled_out() {
        let random = &mut fastrand::Rng::with_seed(4);
        for name in NAMES.iter().flat_map(|(_, names)| names.split(' ')) {
            for device in devices() {
                let mut size = || random.usize(..4) << random.u32(..10);
                let sizes = [1, size(), size(), size()];
                plan(&device, name, sizes, [random.bool(), random.bool()], &RuledOut::new());
            }
            let mut ruled_out = RuledOut::new();
            for round in 0.. {
                let plan = plan(&devices()[1], name, [1, 700, 300, 200], [false; 2], &ruled_out);
                assert!(!plan.launches.is_empty() && round < 30, "{name}");
                let before = ruled_out.len();
                let large = plan.launches.iter().filter(|launch| launch.group_size > 16);
                ruled_out.extend(large.map(|launch| (launch.spec.clone(), 16)));
                if ruled_out.len() == before {
                    assert!(plan.launches.iter().all(|launch| launch.group_size <= 16), "{name}");
                    break;
                }
            }
        }
    }

    #[test]
    fn launches_do_not_grow_with_the_batch() {
        for device in devices() {
            for name in ["symm", "syrk", "syr2k", "gemmt", "trmm", "trsm", "trsv"] {
                for (order, many) in [(5, 10_000_000), (32, 100_000), (96, 2000), (300, 300)] {
                    let launches = |batch| {
                        plan(
                            &device,
                            name,
                            [batch, order, order, order],
                            [false; 2],
                            &RuledOut::new(),
                        )
                        .launches
                        .len()
                    };
                    assert!(launches(many) <= launches(2), "{name} of {order} on {}", device.name);
                }
            }
        }
    }

    #[test]
    fn a_batch_of_small_matrices_is_factored_in_one_launch() {
        for (device, name) in
            devices().iter().flat_map(|it| ["lu", "cholesky", "qr"].map(|name| (it, name)))
        {
            for [batch, order] in [[1, 1], [100_000, 8], [10_000, 32]] {
                let plan =
                    plan(device, name, [batch, order, order, 0], [false; 2], &RuledOut::new());
                assert_eq!(plan.launches.len(), 1, "{name} of {order} on {}", device.name);
            }
        }
    }

    #[test]
    fn solvers_need_only_a_few_panels_beyond_the_scratch_bound() {
        for (device, order) in devices().iter().zip([40_000, 5000, 20_000]) {
            let selector = Selector::with_table(device, &Table::for_device(device), true);
            for name in ["lu", "cholesky", "qr", "inverse", "solve", "least_squares"] {
                let (element, bound, none) = (ElementType::F32, 16 << 20, RuledOut::new());
                let routine = Routine::find(name, element).unwrap();
                let sample = routine
                    .sample(element, [1, order, order, 3], [false; 2], Precision::Ieee)
                    .unwrap();
                let plan =
                    Planner::new(device, &selector, &none, bound).plan(|it| sample.append(it));
                let panel = 256 * order * element.size();
                assert!(plan.scratch_bytes <= bound + 3 * panel, "{name} on {}", device.name);
            }
        }
    }
}
