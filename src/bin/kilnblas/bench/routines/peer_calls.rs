//! Each routine in the peers' C interfaces, from its parameters in the table.
//!
//! On Linux for x86-64 and AArch64, floating-point arguments have registers of their own, every
//! other argument takes one 64-bit register or stack slot, and a function may be given more than it
//! takes. So one prototype serves every routine. Elsewhere the peers are left out.

use std::ffi::{c_int, c_void};
use std::ptr;

use kilnblas::{BlasElement, Side, Triangle};
use opencl3::command_queue::enqueue_read_buffer;
use opencl3::event::release_event;
use opencl3::types::CL_BLOCKING;

use super::array::Array;
use super::cublas_batch;
use super::ours::real_part;
use super::problem::Problem;
use crate::bench::number::Number;
use crate::bench::peers::{Aligned, Library, Peer};
use crate::bench::routine::PeerCall;
use crate::bench::table::{Kind, Parameter, Storage};
use crate::outcome::Outcome;

type Pointer = *mut c_void;
type Function = unsafe extern "C" fn();

const IS_SUPPORTED: bool =
    cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")));

/// `check_index` judges what iamax returns.
pub fn prepare<'a, T: Number + BlasElement>(
    problem: &'a Problem,
    peer: &'a Peer,
    check_index: impl Fn(Option<usize>) -> Outcome + 'a,
) -> Outcome<Option<PeerCall<'a>>> {
    if peer.library == Library::Cublas && problem.count > 1 {
        return cublas_batch::prepare::<T>(problem, peer);
    }
    let Some(name) = symbol_name::<T>(problem, peer.library) else {
        return Ok(None);
    };
    if !IS_SUPPORTED {
        return Err("this routine has peers only on Linux for x86-64 and AArch64".into());
    }
    // SAFETY: `Arguments::pass` gives the function its real type before it is called.
    let function: Function = unsafe { peer.symbol(&name)? };
    Ok(Some(Box::new(move |operands| {
        let scalars =
            [problem.alpha, problem.beta].map(|value| Aligned(T::from_wide(value.into())));
        let mut arguments = Arguments::new(problem, peer, operands, &scalars);
        let output = operands[operands.len() - 1];
        let mut index = None;
        // OpenBLAS and CLBlast have no batches of these routines, so their users loop.
        for _ in 0..problem.count {
            let arguments = &mut arguments;
            // SAFETY: the table has the routine's parameters, and `operands` are the peer's copies of
            // the problem's arrays, as `PeerCall` requires.
            index = unsafe {
                match peer.library {
                    Library::Cublas => cublas(problem.kind, peer, function, arguments, output)?,
                    Library::Clblast => clblast(problem.kind, peer, function, arguments, output)?,
                    _ => openblas(problem.kind, function, arguments, output),
                }
            };
            arguments.advance();
        }
        if problem.kind == Kind::Iamax { check_index(index) } else { Ok(()) }
    })))
}

/// The function's name, if the library has it.
fn symbol_name<T: Number>(problem: &Problem, library: Library) -> Option<String> {
    let (name, letter) = (problem.named.name(), T::LETTER?);
    let stem = match (name, letter) {
        ("gemmt", _) => return None,
        ("rot" | "tbsv" | "tpsv", _) if library == Library::Clblast => return None,
        // CLBlast copies B's buffer from its start for each call, so a loop would take quadratic time.
        ("trmm" | "trsm" | "trsv", _) if library == Library::Clblast && problem.count > 1 => {
            return None;
        }
        ("iamax", _) => format!("i{letter}amax"),
        ("nrm2" | "asum", 'c') => format!("sc{name}"),
        ("nrm2" | "asum", 'z') => format!("dz{name}"),
        _ => format!("{letter}{name}"),
    };
    let capitalised = |text: &str| text[..1].to_uppercase() + &text[1..];
    Some(match library {
        Library::Cublas => format!("cublas{}_v2", capitalised(&stem)),
        Library::Clblast if name == "iamax" => format!("CLBlasti{}", capitalised(&stem[1..])),
        Library::Clblast => format!("CLBlast{}", capitalised(&stem)),
        _ if name == "dotc" => format!("cblas_{stem}_sub"),
        _ => format!("cblas_{stem}"),
    })
}

struct Arguments<T> {
    /// Integers and addresses, in order.
    words: Vec<usize>,
    /// The words that locate an array, each with its step to the next array of a batch.
    steps: Vec<(usize, usize)>,
    /// Scalars passed by value, in order.
    floats: Vec<T>,
    /// Whether the first of those is real. The second always starts with its real part.
    first_is_real: bool,
}

impl<T: Number + BlasElement> Arguments<T> {
    /// The arguments that the table lists, after the handle or layout that opens them.
    fn new(
        problem: &Problem,
        peer: &Peer,
        operands: &[Pointer],
        scalars: &[Aligned<T>; 2],
    ) -> Self {
        const COLUMN_MAJOR: usize = 102;
        let Problem { named, kind, sizes: [m, n, k], ref inputs, ref output, .. } = *problem;
        let (library, output_address) = (peer.library, operands[inputs.len()]);
        let mut list =
            Self { words: Vec::new(), steps: Vec::new(), floats: Vec::new(), first_is_real: false };
        match library {
            Library::Cublas => list.words.push(peer.handle as usize),
            _ if kind.level() > 1 => list.words.push(COLUMN_MAJOR),
            _ => {}
        }
        // CLBlast numbers its options as CBLAS does.
        let option = |cblas, cublas| if library == Library::Cublas { cublas } else { cblas };
        let transposition = usize::from(problem.transposed) * (1 + usize::from(named.hermitian));
        for &parameter in named.entry.parameters {
            match parameter {
                Parameter::Side if problem.side == Side::Left => list.words.push(option(141, 0)),
                Parameter::Side => list.words.push(option(142, 1)),
                Parameter::Uplo if problem.triangle == Triangle::Lower => {
                    list.words.push(option(122, 0));
                }
                Parameter::Uplo => list.words.push(option(121, 1)),
                Parameter::Trans => list.words.push(option(111, 0) + transposition),
                Parameter::Diag => list.words.push(option(131, 0)),
                Parameter::M => list.words.push(m),
                Parameter::N => list.words.push(n),
                Parameter::K => list.words.push(k),
                Parameter::Rows => list.words.push(output.rows),
                Parameter::Columns => list.words.push(output.columns),
                Parameter::Below => list.words.push(inputs[0].below),
                Parameter::Above => list.words.push(inputs[0].above),
                Parameter::Alpha => {
                    let real = named.hermitian && matches!(kind, Kind::Syr | Kind::Syrk);
                    list.scalar(library, &scalars[0].0, real);
                }
                Parameter::Beta => {
                    let real = named.hermitian && matches!(kind, Kind::Syrk | Kind::Syr2k);
                    list.scalar(library, &scalars[1].0, real);
                }
                Parameter::Input(slot) => list.array(library, operands[slot], 0, &inputs[slot]),
                Parameter::Output => list.array(library, output_address, 0, output),
                Parameter::Pair => {
                    list.array(library, output_address, 0, &Array::vector(m));
                    list.array(library, output_address, m, &Array::vector(m));
                }
            }
        }
        // cuBLAS's trmm has an output of its own, which may be B.
        if library == Library::Cublas && kind == Kind::Trmm {
            list.array(library, output_address, 0, output);
        }
        list
    }

    fn scalar(&mut self, library: Library, value: &T, real: bool) {
        let is_complex = T::TYPE.is_complex() && !real;
        if library == Library::Cublas || (library == Library::Openblas && is_complex) {
            self.words.push(ptr::from_ref(value) as usize);
        } else {
            self.first_is_real |= real && self.floats.is_empty();
            self.floats.push(*value);
        }
    }

    fn array(&mut self, library: Library, address: Pointer, offset: usize, array: &Array) {
        match library {
            Library::Clblast => self.words.extend([address as usize, offset]),
            _ => self.words.push(address as usize + offset * size_of::<T>()),
        }
        let unit = if library == Library::Clblast { 1 } else { size_of::<T>() };
        self.steps.push((self.words.len() - 1, array.stored_length() * unit));
        match array.storage {
            Storage::Vector => self.words.push(1),
            Storage::Full | Storage::Band => self.words.push(array.stored_shape()[0]),
            Storage::Packed => {}
        }
    }

    /// Moves on to the next member of a batch.
    fn advance(&mut self) {
        self.steps.iter().for_each(|&(word, step)| self.words[word] += step);
    }

    /// # Safety
    /// `function` takes these arguments and returns `R`.
    unsafe fn pass<R>(&self, function: Function) -> R {
        let floats = [0, 1].map(|at| self.floats.get(at).copied().unwrap_or(T::zero()));
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            match self.first_is_real {
                true => pass(function, floats.map(real_part), &self.words),
                false => pass(function, floats, &self.words),
            }
        }
    }
}

/// # Safety
/// `function` takes these arguments, or the first few of each kind, and returns `R`.
#[rustfmt::skip]
unsafe fn pass<F, R>(function: Function, [alpha, beta]: [F; 2], words: &[usize]) -> R {
    type W = usize;
    type Any<F, R> = unsafe extern "C" fn(F, F, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W) -> R;
    assert!(words.len() <= 18);
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r] =
        std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
    // SAFETY: the caller vouches for the arguments, and the module's comment for the prototype.
    unsafe {
        let function = std::mem::transmute::<Function, Any<F, R>>(function);
        function(alpha, beta, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    }
}

/// Like the next two, makes the call, leaves a reduction's result in `output`, and returns iamax's.
///
/// # Safety
/// `function` is this library's routine of this kind, and `output` is its output.
unsafe fn openblas<T: Number + BlasElement>(
    kind: Kind,
    function: Function,
    arguments: &mut Arguments<T>,
    output: Pointer,
) -> Option<usize> {
    // SAFETY: these are the results in cblas.h, and a reduction's output holds one element.
    unsafe {
        match kind {
            Kind::Iamax => return Some(arguments.pass(function)),
            Kind::Dot if T::TYPE.is_complex() => {
                arguments.words.push(output as usize);
                arguments.pass(function)
            }
            _ if kind.is_reduction() => output.cast::<T::Real>().write(arguments.pass(function)),
            _ => arguments.pass(function),
        }
    }
    None
}

/// # Safety
/// As for [`openblas`].
unsafe fn clblast<T: Number + BlasElement>(
    kind: Kind,
    peer: &Peer,
    function: Function,
    arguments: &mut Arguments<T>,
    output: Pointer,
) -> Outcome<Option<usize>> {
    if kind.is_reduction() {
        arguments.words.splice(1..1, [output as usize, 0]);
    }
    let length = arguments.words.len();
    arguments.words.extend([ptr::from_ref(&peer.handle) as usize, 0]);
    // SAFETY: as in clblast_c.h, a result follows the length, and the queue and event come last.
    peer.status(unsafe { arguments.pass(function) })?;
    arguments.words.truncate(length);
    if kind != Kind::Iamax {
        return Ok(None);
    }
    let mut index = 0_u32;
    let to = ptr::from_mut(&mut index).cast();
    // SAFETY: the call blocks, and the output holds at least the four bytes of the index.
    let read = unsafe {
        enqueue_read_buffer(peer.handle, output, CL_BLOCKING, 0, 4, to, 0, ptr::null())
            .and_then(|event| release_event(event))
    };
    peer.status(read.err().unwrap_or(0))?;
    Ok(Some(index as usize))
}

/// # Safety
/// As for [`openblas`].
unsafe fn cublas<T: Number + BlasElement>(
    kind: Kind,
    peer: &Peer,
    function: Function,
    arguments: &mut Arguments<T>,
    output: Pointer,
) -> Outcome<Option<usize>> {
    const HOST: c_int = 0;
    const DEVICE: c_int = 1;
    let mut index_from_one: c_int = 0;
    // SAFETY: as in cublas_api.h, a result comes last, and lies where the pointer mode says.
    unsafe {
        if kind == Kind::Iamax {
            arguments.words.push(ptr::from_mut(&mut index_from_one) as usize);
        } else if kind.is_reduction() {
            // With its result on the device the call does not wait, as that of kilnblas does not.
            let set_pointer_mode: unsafe extern "C" fn(Pointer, c_int) -> c_int =
                peer.symbol("cublasSetPointerMode_v2")?;
            arguments.words.push(output as usize);
            peer.status(set_pointer_mode(peer.handle, DEVICE))?;
            let status = arguments.pass(function);
            peer.status(set_pointer_mode(peer.handle, HOST))?;
            return peer.status(status).map(|()| None);
        }
        peer.status(arguments.pass(function))?;
    }
    Ok((index_from_one as usize).checked_sub(1))
}
