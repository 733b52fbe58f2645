//! A known result from machine code, which a driver must give before any is stored.

use crate::driver::{Program, Queue};
use crate::error::Result;

pub const NAME: &str = "machine_code_check";
pub const SOURCE: &str = include_str!("check.cl");

const GRID: [usize; 2] = [2 * GROUP, 3];
/// As in the kernel.
const GROUP: usize = 32;
const PRIMES: [u32; 4] = [2, 3, 5, 7];
const TERMS: [u32; 4] = [11, 13, 17, 19];

/// Whether a program made from [`SOURCE`] computes what it should.
pub fn is_right(queue: &Queue, program: &Program) -> Result<bool> {
    // An application may be holding the context's own queue back.
    let queue = queue.sibling()?;
    let mut results = [0_u32; GRID[0] * GRID[1]];
    let (mut kernel, output) = (program.kernel(NAME)?, queue.allocate(size_of_val(&results))?);
    // This waits, so a device that has already failed is not held against the machine code.
    queue.write(&output, 0, bytemuck::cast_slice(&results))?;
    kernel.set_buffer(0, &output)?;
    kernel.set_local_memory(1, GROUP * size_of::<u32>())?;
    kernel.set_value(2, bytemuck::bytes_of(&TERMS))?;
    queue.launch(&kernel, &GRID, Some(&[GROUP, 1]))?;
    // NVIDIA reports a kernel that faults as a lack of resources.
    let has_run = queue.read(&output, 0, bytemuck::cast_slice_mut(&mut results)).is_ok();
    Ok(has_run
        && results.into_iter().enumerate().all(|(index, result)| {
            let [mirrored, beside] = [index ^ (GROUP - 1), index ^ 1].map(|it| it as u32);
            result == mirrored * PRIMES[index % 4] + (beside + TERMS[0]) * 1000 / TERMS[3]
        }))
}
