//! One library's way to make a routine's call, with the data on its device or on the host.

use std::ffi::c_void;
use std::ops::Range;
use std::rc::Rc;

use kilnblas::{Context, Vector};

use super::data::Operand;
use super::number::Number;
use super::peers::{Allocation, Library, Peer};
use super::routine::{PeerCall, Routine};
use crate::memory::{new_result, zeros};
use crate::outcome::Outcome;

pub trait Contestant<T> {
    /// Puts the output back as it was before any call.
    fn reset(&mut self) -> Outcome;
    /// Starts one call.
    fn enqueue(&mut self) -> Outcome;
    /// Waits for every call.
    fn wait(&mut self) -> Outcome;
    /// A part of the output.
    fn read(&self, range: Range<usize>) -> Outcome<Vec<T>>;
}

/// A library's copies of the latest operands. Uploads would otherwise take longer than the timing.
pub struct Copies<T, Copy> {
    originals: Vec<Operand<T>>,
    copies: Vec<Copy>,
}

impl<T, Copy> Copies<T, Copy> {
    pub fn new() -> Self {
        Self { originals: Vec::new(), copies: Vec::new() }
    }

    fn of(
        &mut self,
        operands: &[Operand<T>],
        upload: impl Fn(&[T]) -> Outcome<Copy>,
    ) -> Outcome<&mut [Copy]> {
        let pairs = self.originals.iter().zip(operands);
        let same = pairs.take_while(|(kept, wanted)| Rc::ptr_eq(kept, wanted)).count();
        self.originals.truncate(same);
        self.copies.truncate(same);
        for operand in &operands[same..] {
            self.copies.push(upload(operand)?);
            self.originals.push(operand.clone());
        }
        Ok(&mut self.copies)
    }
}

fn split_output<T>(routine: &dyn Routine<T>) -> (&[T], &[Operand<T>]) {
    let (output, inputs) = routine.operands().split_last().expect("a routine has an output");
    (output, inputs)
}

pub type Entry<'a, T> = Box<dyn Contestant<T> + 'a>;

/// kilnblas as a contestant.
pub fn kilnblas<'a, T: Number>(
    context: &'a Context,
    routine: &'a dyn Routine<T>,
    copies: &'a mut Copies<T, Vector<T>>,
    host: bool,
) -> Outcome<Entry<'a, T>> {
    if host {
        return Ok(FromHost::entry(|| routine.on_host(context)));
    }
    let upload = |values: &[T]| Ok(Vector::from_slice(context, [values.len()], values)?);
    let arrays = copies.of(routine.operands(), upload)?;
    let (output, inputs) = arrays.split_last_mut().expect("a routine has an output");
    Ok(Box::new(Kilnblas { context, routine, inputs, output }))
}

/// A peer as a contestant, if it has the routine.
pub fn peer<'a, 'p: 'a, T: Number>(
    peer: &'p Peer,
    routine: &'a dyn Routine<T>,
    copies: &'a mut Copies<T, Allocation<'p>>,
    host: bool,
) -> Outcome<Option<Entry<'a, T>>> {
    let Some(call) = routine.peer_call(peer)? else {
        return Ok(None);
    };
    let (output, inputs) = split_output(routine);
    if host && peer.library == Library::Openblas {
        return Ok(Some(FromHost::entry(move || {
            let mut answer = new_result::<T>(output.len())?;
            let inputs = inputs.iter().map(|input| input.as_ptr().cast_mut().cast());
            call(&inputs.chain([answer.as_mut_ptr().cast()]).collect::<Vec<_>>())?;
            Ok(answer)
        })));
    }
    let arrays = &*copies.of(routine.operands(), |values| peer.upload(values))?;
    let addresses = arrays.iter().map(Allocation::address).collect();
    let mut resident = Resident { peer, routine, call, output: &arrays[inputs.len()], addresses };
    if !host {
        return Ok(Some(Box::new(resident)));
    }
    resident.reset()?;
    Ok(Some(FromHost::entry(move || {
        inputs.iter().zip(arrays).try_for_each(|(input, array)| array.write(input))?;
        resident.enqueue()?;
        resident.read(0..output.len())
    })))
}

struct Kilnblas<'a, T> {
    context: &'a Context,
    routine: &'a dyn Routine<T>,
    inputs: &'a [Vector<T>],
    output: &'a mut Vector<T>,
}

impl<T: Number> Contestant<T> for Kilnblas<'_, T> {
    fn reset(&mut self) -> Outcome {
        Ok(self.output.copy_from_slice(split_output(self.routine).0)?)
    }

    fn enqueue(&mut self) -> Outcome {
        self.routine.enqueue(self.context, self.inputs, self.output)
    }

    fn wait(&mut self) -> Outcome {
        Ok(self.context.finish()?)
    }

    fn read(&self, range: Range<usize>) -> Outcome<Vec<T>> {
        Ok(self.output.view().slice(0, range)?.to_vec()?)
    }
}

/// A peer with the operands in its own memory.
struct Resident<'a, T> {
    peer: &'a Peer,
    routine: &'a dyn Routine<T>,
    call: PeerCall<'a>,
    output: &'a Allocation<'a>,
    addresses: Vec<*mut c_void>,
}

impl<T: Number> Contestant<T> for Resident<'_, T> {
    fn reset(&mut self) -> Outcome {
        let initial = split_output(self.routine).0;
        // CLBlast 1.5 multiplies the old output by a beta of zero, which keeps NaN.
        if self.peer.library == Library::Clblast && !self.routine.reads_output() {
            return self.output.write(&zeros::<T>(initial.len())?);
        }
        self.output.write(initial)
    }

    fn enqueue(&mut self) -> Outcome {
        (self.call)(&self.addresses)
    }

    fn wait(&mut self) -> Outcome {
        self.peer.wait()
    }

    fn read(&self, range: Range<usize>) -> Outcome<Vec<T>> {
        self.output.read(range)
    }
}

/// Any library that returns a new host array from each call.
struct FromHost<T, F> {
    compute: F,
    answer: Vec<T>,
}

impl<'a, T: Number, F: FnMut() -> Outcome<Vec<T>> + 'a> FromHost<T, F> {
    fn entry(compute: F) -> Entry<'a, T> {
        Box::new(Self { compute, answer: Vec::new() })
    }
}

impl<T: Number, F: FnMut() -> Outcome<Vec<T>>> Contestant<T> for FromHost<T, F> {
    fn reset(&mut self) -> Outcome {
        // The allocator may hand this memory to the next call, which must not find an answer there.
        self.answer.fill(T::from_wide(f64::NAN.into()));
        std::hint::black_box(&self.answer);
        Ok(())
    }

    fn enqueue(&mut self) -> Outcome {
        self.answer = Vec::new();
        self.answer = (self.compute)()?;
        Ok(())
    }

    fn wait(&mut self) -> Outcome {
        Ok(())
    }

    fn read(&self, range: Range<usize>) -> Outcome<Vec<T>> {
        Ok(self.answer[range].to_vec())
    }
}
