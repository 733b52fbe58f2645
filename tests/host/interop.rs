//! kilnblas as a guest in an application that has its own OpenCL objects.

use std::ffi::c_void;
use std::ptr;

use kilnblas::{Complex64, Context, Error, ExternalBuffer, GemmCl, Matrix, Triangle};
use ndarray::array;
use opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use opencl3::memory::{
    Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR,
    CL_MEM_WRITE_ONLY, ClMem,
};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};

struct Application(opencl3::context::Context);

impl Application {
    fn new() -> Self {
        let device = opencl3::device::Device::new(Context::shared().unwrap().raw_device());
        Self(opencl3::context::Context::from_device(&device).unwrap())
    }

    fn queue(&self, properties: u64) -> CommandQueue {
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        CommandQueue::create_default(&self.0, properties).unwrap()
    }

    fn buffer(&self, flags: u64, values: &[f32]) -> Buffer<f32> {
        let (flags, from) = (flags | CL_MEM_COPY_HOST_PTR, values.as_ptr().cast_mut().cast());
        // SAFETY: the driver copies `values` before it returns.
        unsafe { Buffer::create(&self.0, flags, values.len(), from) }.unwrap()
    }
}

fn guest(queue: *mut c_void) -> Result<Context, Error> {
    // SAFETY: every caller passes a live queue or null.
    unsafe { Context::builder().build_on_queue(queue) }
}

fn adopt(context: &Context, buffer: *mut c_void) -> Result<ExternalBuffer<f32>, Error> {
    // SAFETY: every caller passes a live buffer or null.
    unsafe { ExternalBuffer::new(context, buffer) }
}

#[test]
fn handles_outlive_the_applications_references() -> Result<(), Error> {
    let application = Application::new();
    let context = guest(application.queue(0).get())?;
    let values = application.buffer(CL_MEM_READ_ONLY, &[9.0, 1.0, 3.0, 9.0, 2.0, 4.0]);
    let buffer = adopt(&context, values.get())?;
    drop((values, application));

    let (a, mut c) = (buffer.strided(1, [2, 2], [1, 3])?, Matrix::zeros(&context, [2, 2])?);
    context.gemm(1.0, a, a, 0.0, &mut c)?;
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    assert_eq!(array![[2.0_f32]].gemm_cl_on(&context, &array![[3.0]])?, array![[6.0]]);
    assert_eq!(context.device(), Context::shared()?.device());
    Ok(())
}

#[test]
fn events_order_work_across_queues() -> Result<(), Error> {
    let application = Application::new();
    let (theirs, ours) = (application.queue(0), application.queue(0));
    let context = guest(ours.get())?;
    let mut input = application.buffer(CL_MEM_READ_WRITE, &[0.0; 4]);
    let output = application.buffer(CL_MEM_READ_WRITE, &[-1.0; 6]);
    let (a, mut c) = (adopt(&context, input.get())?, adopt(&context, output.get())?);

    // The input arrives only after the product has been queued.
    static VALUES: [f32; 4] = [1.0, 2.0, 3.0, 4.0];
    let gate = Event::new(create_user_event(application.0.get()).unwrap());
    // SAFETY: the values are static, and the events are live.
    unsafe {
        let written =
            theirs.enqueue_write_buffer(&mut input, CL_NON_BLOCKING, 0, &VALUES, &[gate.get()]);
        context.queue_after(&[written.unwrap().get()])?;
    }
    theirs.flush().unwrap();
    let a = a.strided(0, [2, 2], [2, 1])?;
    context.gemm(1.0, a, a, 0.0, c.strided_mut(0, [2, 2], [3, 1])?)?;
    let done = context.event()?;
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();

    let mut result = [0.0; 6];
    // SAFETY: the read blocks, and the event is live.
    unsafe {
        theirs.enqueue_read_buffer(&output, CL_BLOCKING, 0, &mut result, &[done.raw_event()])
    }
    .unwrap();
    assert_eq!(result, [7.0, 10.0, -1.0, 15.0, 22.0, -1.0]);
    done.wait()
}

#[test]
fn an_out_of_order_queue_keeps_our_commands_in_order() -> Result<(), Error> {
    let application = Application::new();
    let offered =
        opencl3::device::Device::new(application.0.default_device()).queue_on_host_properties();
    let queue = application.queue(offered.unwrap() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let context = guest(queue.get())?;
    let mut memory = application.buffer(CL_MEM_READ_WRITE, &[0.0; 4]);
    let mut buffer = adopt(&context, memory.get())?;

    static VALUES: [f32; 4] = [1.0, 2.0, 3.0, 4.0];
    let gate = Event::new(create_user_event(application.0.get()).unwrap());
    // SAFETY: the values are static, and the event is live.
    unsafe { queue.enqueue_write_buffer(&mut memory, CL_NON_BLOCKING, 0, &VALUES, &[gate.get()]) }
        .unwrap();
    // Each step of Fibonacci's sequence needs the one before.
    for _ in 0..10 {
        let (mut x, mut y) = buffer.strided_mut(0, [4], [1])?.split_at(0, 2)?;
        context.axpy(1.0, &x, &mut y)?;
        context.swap(&mut x, &mut y)?;
    }
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    assert_eq!(buffer.strided(0, [4], [1])?.to_vec()?, [254.0, 398.0, 157.0, 246.0]);
    Ok(())
}

#[test]
fn a_write_only_buffer_may_hold_an_input_and_an_output() -> Result<(), Error> {
    let application = Application::new();
    let context = guest(application.queue(0).get())?;
    let memory = application.buffer(CL_MEM_WRITE_ONLY, &[2.0, 9.0, 3.0, 4.0, 2.0, 11.0, 9.0]);
    let (a, mut x) = (adopt(&context, memory.get())?, adopt(&context, memory.get())?);
    let lower = a.strided(0, [2, 2], [2, 1])?.triangular(Triangle::Lower)?;
    context.trsv(lower, x.strided_mut(4, [2], [1])?)?;
    assert_eq!(a.strided(0, [7], [1])?.to_vec()?, [2.0, 9.0, 3.0, 4.0, 1.0, 2.0, 9.0]);
    Ok(())
}

#[test]
fn an_applications_buffers_may_hold_integers() -> Result<(), Error> {
    let application = Application::new();
    let context = guest(application.queue(0).get())?;
    let packed = [f32::from_ne_bytes([1, -2, 3, 4_i8].map(i8::cast_unsigned))];
    let factor = application.buffer(CL_MEM_READ_ONLY, &packed);
    let [output, refused] =
        [CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY].map(|flags| application.buffer(flags, &[0.0; 4]));
    // SAFETY: the buffers are live.
    let (factor, mut sums, refused) = unsafe {
        (
            ExternalBuffer::<i8>::new(&context, factor.get())?,
            ExternalBuffer::<i32>::new(&context, output.get())?,
            ExternalBuffer::<i32>::new(&context, refused.get()),
        )
    };
    let a = factor.strided(0, [2, 2], [2, 1])?;
    context.gemm_i8(a, a, sums.strided_mut(0, [2, 2], [2, 1])?)?;
    assert_eq!(sums.strided(0, [4], [1])?.to_vec()?, [-5, -10, 15, 10]);
    assert!(refused.unwrap_err().to_string().contains("CL_MEM_WRITE_ONLY"));
    Ok(())
}

#[test]
fn a_queue_that_is_held_back_holds_up_no_call() -> Result<(), Error> {
    let application = Application::new();
    let [held, free] = [(); 2].map(|()| guest(application.queue(0).get()).unwrap());
    // It has pinned memory to give back.
    let dropped = guest(held.raw_queue())?;
    Matrix::<f32>::zeros(&dropped, [2, 2])?.view().t().to_ndarray()?;
    let a = Matrix::from_slice(&held, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
    let mut c = Matrix::zeros(&held, [2, 2])?;
    let gate = Event::new(create_user_event(application.0.get()).unwrap());
    // SAFETY: the event is live.
    unsafe { held.queue_after(&[gate.get()]) }?;

    drop(dropped);
    // More commands and dropped arrays than a queue of the library's own may hold.
    (0..5000).try_for_each(|_| held.gemm(1.0, &a, &a, 0.0, &mut c))?;
    (0..5).try_for_each(|_| Matrix::<f32>::zeros(&held, [2048, 2560]).map(drop))?;
    let ones = ndarray::Array2::<f32>::ones((3, 3));
    assert_eq!(ones.gemm_cl_on(&free, &ones)?, 3.0 * &ones);

    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    Ok(())
}

#[test]
fn unusable_handles_are_refused_with_the_reason() -> Result<(), Error> {
    let (application, stranger) = (Application::new(), Application::new());
    let context = guest(application.queue(0).get())?;
    let buffer = |owner: &Application, flags| adopt(&context, owner.buffer(flags, &[0.0; 4]).get());
    let foreign_event = Context::shared()?.event()?;
    // SAFETY: each event is live or null.
    let queue_after = |event| unsafe { context.queue_after(&[event]) }.err();

    let has_f64 = context.device().supports(kilnblas::ElementType::C64);
    let mut host = [0.0_f64; 8];
    let skip = usize::from(host.as_ptr().addr() % 16 == 0);
    // SAFETY: `host` outlives the buffer, and no command uses it.
    let misaligned = unsafe {
        let start = host[skip..].as_mut_ptr().cast();
        let buffer = Buffer::<f64>::create(&application.0, CL_MEM_USE_HOST_PTR, 4, start).unwrap();
        ExternalBuffer::<Complex64>::new(&context, buffer.get()).err()
    };

    for (error, words) in [
        (guest(ptr::null_mut()).err(), "`queue`: it is null"),
        (adopt(&context, ptr::null_mut()).err(), "`buffer`: it is null"),
        (buffer(&stranger, CL_MEM_READ_WRITE).err(), "another OpenCL context"),
        (
            buffer(&application, CL_MEM_READ_ONLY)?.strided_mut(0, [4], [1]).err(),
            "CL_MEM_READ_ONLY",
        ),
        (buffer(&application, CL_MEM_READ_WRITE)?.strided(1, [4], [1]).err(), "the buffer holds 4"),
        (misaligned, if has_f64 { "not aligned to 16 bytes" } else { "has no f64" }),
        (queue_after(ptr::null_mut()), "`events`: one is null"),
        (queue_after(foreign_event.raw_event()), "another OpenCL context"),
    ] {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    }
    Ok(())
}
