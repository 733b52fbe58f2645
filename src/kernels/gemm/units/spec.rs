//! One kernel of any of the three families: its source and its launch.

use super::access::{chunk_axis, takes_block_reads};
use super::instruction::{CHUNK_BYTES, Instruction};
use super::parameters::Parameters;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::main_loop::{Job, MainLoop};
use crate::kernels::gemm::repack::Repack;
use crate::kernels::gemm::vendor::{Sample, VendorKernel};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::GemmProblem;

/// The side of the squares that Intel's block reads take.
const BLOCK_READ_SIDE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    parameters: Parameters,
    instruction: Instruction,
    /// For each factor, whether k is its dense axis.
    k_major: [bool; 2],
    /// Whether it reads blocks straight into registers, rather than through local memory.
    pub reads_blocks: bool,
    /// Definitions of the built-in functions, for a device that lacks them.
    #[cfg(test)]
    pub stand_ins: Option<&'static str>,
}

impl MainLoop for Parameters {
    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        self.fit(device, arithmetic.element)
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        [self.tile_m, self.tile_n]
    }

    fn repacking(&self, problem: &GemmProblem, _: bool) -> [Option<Repack>; 2] {
        let repack = |factor| chunk_axis(problem, &factor).is_none().then_some(Repack::Align);
        problem.factors().map(repack)
    }

    fn launch(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let (problem, [a, b]) = (job.problem, job.problem.factors());
        if problem.is_mixed() {
            return None;
        }
        let k_major = [chunk_axis(problem, &a)?, chunk_axis(problem, &b)?];
        let staged = Spec {
            epilogue: Epilogue::of(problem),
            parameters: *self,
            instruction: Instruction::of(job.device, problem.input)?,
            k_major,
            reads_blocks: false,
            #[cfg(test)]
            stand_ins: None,
        };
        let by_blocks = Spec { reads_blocks: true, ..staged };
        let can_read_blocks = job.device.has_2d_block_reads
            && staged.instruction == Instruction::Xmx(16)
            && self.sub_m.min(self.sub_n) >= BLOCK_READ_SIDE
            && takes_block_reads(&a, k_major[0])
            && takes_block_reads(&b, k_major[1]);
        if can_read_blocks && planner.allows(by_blocks) { by_blocks } else { staged }.launch(job)
    }
}

impl Spec {
    fn launch(self, job: &Job<'_>) -> Option<Launch> {
        let groups = job.tiles(self.parameters.tile_m, self.parameters.tile_n)?;
        Some(job.launch(self, groups, self.parameters.work_items(self.instruction)))
    }

    pub fn generate(&self) -> Source {
        let Self { epilogue, parameters, instruction, k_major, .. } = *self;
        let (element, (family, multiply)) = (epilogue.input, instruction.program());
        let [block_m, block_n] = instruction.block();
        let sums = block_m * block_n / instruction.sub_group();
        let sum = if element == ElementType::F64 { "double" } else { "float" };
        let mut source = epilogue.source_with_lanes(family, 1, false);
        source
            .line(format_args!("typedef {sum}{sums} Sums;"))
            .define("SUMS", sums)
            .define("TILE_M", parameters.tile_m)
            .define("TILE_N", parameters.tile_n)
            .define("SUB_M", parameters.sub_m)
            .define("SUB_N", parameters.sub_n)
            .define("BLOCK_M", block_m)
            .define("BLOCK_N", block_n)
            .define("SUB_GROUP", instruction.sub_group())
            .define("WORK_ITEMS", parameters.work_items(instruction))
            .define("INPUT_BYTES", element.size())
            .flag("BF16", element == ElementType::Bf16)
            .flag("RDNA4", instruction == Instruction::WmmaRdna4)
            .piece(pieces::GEMM_TILE_ORDER);
        #[cfg(test)]
        source.piece(self.stand_ins.unwrap_or_default());
        source.piece(multiply).piece(pieces::UNITS_SUMS);
        if self.reads_blocks {
            source.flag("K_MAJOR_A", k_major[0]).flag("K_MAJOR_B", k_major[1]);
            source.piece(pieces::UNITS_BLOCK_READS);
        } else {
            self.append_staged(&mut source);
        }
        #[cfg(test)]
        if self.stand_ins.is_some() {
            // Only a kernel's own body can declare the local memory through which lanes exchange.
            let opening = "ENTRY(PRODUCT_PARAMETERS) {";
            source.text = source.text.replace(opening, &format!("{opening} DECLARE_EXCHANGE"));
            return source;
        }
        if parameters.doubles_registers(instruction) {
            source.options += " -cl-intel-256-GRF-per-thread";
        }
        source
    }

    fn append_staged(&self, source: &mut Source) {
        let Self { epilogue: Epilogue { input, .. }, parameters, instruction, k_major, .. } = *self;
        let (chunk, line_chunks) = (CHUNK_BYTES / input.size(), parameters.line_chunks(input));
        source
            .define("TILE_K", parameters.tile_k)
            .define("CHUNK", chunk)
            .define("LINE_CHUNKS", line_chunks)
            .define("STEP_CHUNKS", instruction.step_chunks());
        for (name, extent, k_major, whole_rows) in [
            ("name##_a", parameters.tile_m, k_major[0], matches!(instruction, Instruction::Xmx(_))),
            ("name##_b", parameters.tile_n, k_major[1], false),
        ] {
            let chunks_each = extent * line_chunks / parameters.work_items(instruction);
            let run = if k_major { chunk } else { chunk.min(chunks_each) };
            source.instance(
                pieces::UNITS_LOADER,
                &[
                    ("NAME(name)", &name),
                    ("EXTENT", &extent),
                    ("K_MAJOR", &u8::from(k_major)),
                    ("WHOLE_ROWS", &u8::from(whole_rows)),
                    ("RUN", &run),
                ],
            );
        }
        source.piece(pieces::UNITS_STAGED);
    }
}

impl VendorKernel for Spec {
    /// A dense product that crosses every edge of the kernel's tile and goes round both stages,
    /// and its one launch.
    fn sample(&self, device: &Device) -> Option<Sample> {
        let Self { epilogue, parameters, k_major, .. } = *self;
        let k = 2 * parameters.tile_k.max(BLOCK_READ_SIDE) + 8;
        let sizes = [1, parameters.tile_m + 8, parameters.tile_n + 8, k];
        let problem = epilogue.sample(sizes, [!k_major[0], k_major[1]])?;
        let launch = self.launch(&Job::whole(device, &problem))?;
        Some(Sample::Product(Box::new(problem), launch))
    }
}
