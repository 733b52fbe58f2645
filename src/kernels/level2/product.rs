//! Products of a structured matrix and a vector: `cl/level2/tiles.cl` and `cl/level2/collect.cl`.

use num_complex::Complex64;

use super::{Spec, StoredMatrix, source_with_stored_matrix};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::level1::{Shape, flags};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Slot};

/// Tiles start at multiples of this many elements, which keeps them on whole cache lines.
const ORIGIN_STEP: usize = 32;

/// What the stored elements stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The matrix itself.
    General,
    /// A triangle with ones on its diagonal.
    UnitTriangle,
    Symmetric,
    Hermitian,
}

/// `y = alpha A x + beta y`, where x and y are one row each.
#[derive(Clone, Copy, Debug)]
pub struct MatrixVector {
    pub element: ElementType,
    pub form: Form,
    pub alpha: Complex64,
    pub a: StoredMatrix,
    pub x: Operand,
    pub beta: Complex64,
    pub y: Operand,
}

/// The cut of `cl/level2/panels.cl`, and the scratch for its sums.
#[derive(Clone, Copy)]
struct Tiling {
    /// Lines in a panel, columns in a tile, panels, and the most tiles in a panel.
    counts: [usize; 4],
    along: Operand,
    across: Operand,
    /// Whether a panel's first tile adds a mirrored matrix's diagonal, which a CPU then has in its cache.
    has_diagonal: bool,
}

impl Tiling {
    fn none(x: Operand, count: usize) -> Self {
        Self { counts: [count; 4], along: x.unused(), across: x.unused(), has_diagonal: false }
    }
}

/// The lines that are read side by side.
fn step(device: &Device, shape: Shape) -> usize {
    if shape.is_serial() {
        return 4;
    }
    // Each line has a row of sums in local memory. NVIDIA's work-items have the registers for more
    // of f64, which gains from the loads in flight.
    let is_roomy = device.compute_capability.is_some() && shape.input == ElementType::F64;
    let lines = if is_roomy { 16 } else { (64 / shape.input.size()).min(8) };
    lines.min(shape.work_items)
}

fn tiles_spec(device: &Device, shape: Shape) -> Spec {
    Spec::Tiles { shape, step: step(device, shape) }
}

fn source_with_panels(shape: Shape, family: &str) -> Source {
    let mut source = source_with_stored_matrix(shape, family);
    source.define("ORIGIN_STEP", ORIGIN_STEP).piece(pieces::LEVEL2_PANELS);
    source
}

pub(super) fn tiles_source(shape: Shape, step: usize) -> Source {
    let mut source = source_with_panels(shape, "matvec_tiles");
    source.define("STEP", step).piece(pieces::LEVEL2_TILES);
    source
}

pub(super) fn collect_source(shape: Shape) -> Source {
    let mut source = source_with_panels(shape, "matvec_collect");
    source.piece(pieces::LEVEL2_COLLECT);
    source
}

impl MatrixVector {
    /// The elements that are read as lines; the rest of the form is its diagonal.
    fn lines(&self) -> StoredMatrix {
        if self.form == Form::General { self.a } else { self.a.without_diagonal() }
    }

    /// Whether elements contribute along their lines, and across them.
    fn directions(&self) -> [bool; 2] {
        let mirrored = matches!(self.form, Form::Symmetric | Form::Hermitian);
        [!self.a.transposed, self.a.transposed].map(|own| self.reads_a() && (own || mirrored))
    }

    fn reads_a(&self) -> bool {
        self.alpha != 0.0.into()
    }

    /// The most terms that one line or column gives to an output.
    fn longest_sum(&self) -> usize {
        let (lines, [along, across]) = (self.lines(), self.directions());
        let longest = (usize::from(along) * lines.columns).max(usize::from(across) * lines.count);
        longest.min(lines.diagonals())
    }

    /// A launch with the arguments that both stages begin with.
    fn launch(&self, launch: Launch, wide: bool, tiling: Option<Tiling>) -> Launch {
        let [along, across] = self.directions();
        let conjugate = |mirror: bool| self.a.conjugate ^ (mirror && self.form == Form::Hermitian);
        let diagonal = |form| self.reads_a() && self.form == form;
        let switches = flags([
            along,
            across,
            conjugate(self.a.transposed),
            conjugate(!self.a.transposed),
            self.x.layout.conjugate,
            wide,
            tiling.is_some(),
            diagonal(Form::UnitTriangle),
            diagonal(Form::Symmetric),
            diagonal(Form::Hermitian),
            tiling.is_some_and(|it| it.has_diagonal),
        ]);
        let tiling = tiling.unwrap_or(Tiling::none(self.x, 1));
        launch
            .value(switches)
            .value(tiling.counts.map(|count| count as i64))
            .lines(&self.lines())
            .operand(&self.x)
            .operand(&tiling.along)
            .operand(&tiling.across)
    }
}

impl Planner<'_> {
    /// y must not overlap x.
    pub fn matrix_vector(&mut self, product: &MatrixVector) {
        if self.suits_one_launch(product) || !self.matrix_vector_by_tiles(product) {
            self.collect(product, None);
        }
    }

    /// Whether a GPU would take longer over a second launch than over reading A a second time.
    fn suits_one_launch(&self, product: &MatrixVector) -> bool {
        let (longest, outputs) = (product.longest_sum(), product.y.layout.len());
        let terms = longest.saturating_mul(outputs);
        !self.device.is_cpu() && longest <= 4096 && terms <= self.device.compute_units << 15
    }

    /// Plans the product in two stages, if that pays and fits in scratch. Here y may be x.
    pub(super) fn matrix_vector_by_tiles(&mut self, product: &MatrixVector) -> bool {
        let shape = self.tiles_shape(product.element);
        let (longest, outputs) = (product.longest_sum(), product.y.layout.len());
        let pays = match shape.is_serial() {
            true => longest > 16 && longest.saturating_mul(outputs) > 8192,
            false => longest > 128 && outputs > 0,
        };
        pays && self.scoped(|planner| {
            let Some(tiling) = planner.tiling(shape, product) else { return false };
            // A CPU loads x again for every few lines, and a GPU once for a tile.
            let reloads = shape.is_serial() && product.directions()[0];
            let x = if reloads { planner.widened(shape, product.x) } else { product.x };
            let product = &MatrixVector { x, ..*product };
            let [.., panels, tiles] = tiling.counts;
            let groups = shape.groups(panels * tiles);
            let launch = Launch::new(tiles_spec(planner.device, shape), groups, shape.work_items);
            let wide = product.a.is_wide(planner, shape);
            planner.push(product.launch(launch, wide, Some(tiling)).writing(Slot::Scratch));
            planner.collect(product, Some(tiling));
            true
        })
    }

    fn tiles_shape(&self, element: ElementType) -> Shape {
        self.shape(|shape| tiles_spec(self.device, shape), [element; 2], 128)
    }

    /// Adds a launch of the first stage that has no tiles, so that it is compiled even while
    /// problems are small.
    pub fn idle_tiles(&mut self, product: &MatrixVector) {
        let shape = self.tiles_shape(product.element);
        let none = Tiling::none(product.x, 0);
        let launch = Launch::new(tiles_spec(self.device, shape), 1, shape.work_items);
        self.push(product.launch(launch, false, Some(none)));
    }

    fn tiling(&mut self, shape: Shape, product: &MatrixVector) -> Option<Tiling> {
        let (lines, [along, across]) = (product.lines(), product.directions());
        let (units, step) = (self.device.compute_units.max(1), step(self.device, shape));
        let span = |height: usize| lines.columns.min(height + lines.diagonals() + ORIGIN_STEP);
        let (height, width) = if shape.is_serial() {
            // Few panels keep the second stage short, and long tiles suit the prefetcher.
            let height = lines.count.div_ceil(4 * units).max(32).next_multiple_of(step);
            let tiles = (2 * units).div_ceil(lines.count.div_ceil(height));
            (height, span(height).div_ceil(tiles).max(1024).next_multiple_of(ORIGIN_STEP))
        } else {
            // Short panels fill the device, and tall ones leave fewer sums to add up.
            let width = shape.work_items * shape.width;
            let per_line = span(0).div_ceil(width);
            let tallest = if lines.diagonals() < lines.columns / 2 { 64 } else { 512 };
            let height = (lines.count.saturating_mul(per_line) / (64 * units)).clamp(32, tallest);
            (height.next_multiple_of(step), width)
        };
        let (panels, tiles) = (lines.count.div_ceil(height), span(height).div_ceil(width));
        // The odd multiple keeps the rows of scratch out of each other's cache sets.
        let padded = |length: usize| (length.div_ceil(ORIGIN_STEP) | 1) * ORIGIN_STEP;
        let mut sums = |wanted: bool, rows: usize, length: usize| match wanted {
            true => self.scratch(product.element, [1, rows, padded(length)]),
            false => Some(product.x.unused()),
        };
        Some(Tiling {
            counts: [height, width, panels, tiles],
            along: sums(along, tiles, lines.count)?,
            across: sums(across, panels, span(height))?,
            // A panel of only the last line may have no tile.
            has_diagonal: shape.is_serial() && along && across && lines.count % height != 1,
        })
    }

    fn collect(&mut self, product: &MatrixVector, tiling: Option<Tiling>) {
        let shape = self.shape(Spec::Collect, [product.element; 2], 256);
        let outputs = product.y.layout.len();
        let team = if tiling.is_some() { 16 } else { (product.longest_sum() / 4).clamp(1, 32) };
        let team = team.next_power_of_two().min(shape.work_items);
        let task = if shape.is_serial() { 512 } else { shape.work_items / team };
        let groups = shape.groups(outputs.div_ceil(task));
        let launch = Launch::new(Spec::Collect(shape), groups, shape.work_items);
        self.push(
            product
                .launch(launch, false, tiling)
                .value([outputs, task, team.ilog2() as usize, 0].map(|size| size as i64))
                .number(product.element, product.alpha)
                .number(product.element, product.beta)
                .operand(&product.y),
        );
    }
}
