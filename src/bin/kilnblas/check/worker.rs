//! The process that calls the driver: it runs each step whose number it reads.

use std::sync::mpsc;
use std::{io, process, thread};

use kilnblas::{Context, ContextBuilder, Precision};

use super::messages::{Agenda, Message};
use super::options::Options;
use super::steps::{self, Step};
use crate::devices;
use crate::outcome::Outcome;

pub fn serve(options: &Options, builder: ContextBuilder) -> Outcome {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        // The supervisor is gone, and a hung kernel must not outlive it.
        #[cfg(unix)]
        let _ = signal_hook::low_level::raise(libc::SIGKILL);
        process::abort();
    });
    let (context, steps) = match prepare(options, builder) {
        Ok(prepared) => prepared,
        Err(error) => return Ok(Message::Unable(error.to_string()).send()?),
    };
    let mut device_text = Vec::new();
    devices::describe(context.device(), false, &mut device_text)?;
    let mut device = devices::as_json(context.device(), false);
    device.as_object_mut().map(|keys| keys.remove("default"));
    let subjects = steps.iter().map(|step| step.subject.clone()).collect();
    Message::Ready(Agenda { device, device_text: String::from_utf8(device_text)?, subjects })
        .send()?;
    for request in requests {
        let step = steps.get(request.parse::<usize>()?).ok_or("there is no such step")?;
        Message::Finished(step.run(&context, options.quick)).send()?;
    }
    Ok(())
}

fn prepare(options: &Options, builder: ContextBuilder) -> Outcome<(Context, Vec<Step>)> {
    // Each step states its precision, whatever the environment says.
    let context = builder.precision(Precision::Ieee).build()?;
    let device = context.device();
    if let Some(missing) = options.types.iter().find(|&&element| !device.supports(element)) {
        return Err(format!("{} has no f64, which {missing} needs", device.name).into());
    }
    let mut steps = steps::all(&context);
    steps.retain(|step| options.types.is_empty() || options.types.contains(&step.element));
    let is_called =
        |step: &Step, name: &String| step.subject.name.eq_ignore_ascii_case(name.trim());
    for name in &options.only {
        if !steps.iter().any(|step| is_called(step, name)) {
            let mut names: Vec<_> = steps.iter().map(|step| step.subject.name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            let names = names.join(", ");
            return Err(format!("this device and these types have no {name:?}; use {names}").into());
        }
    }
    steps.retain(|step| {
        options.only.is_empty() || options.only.iter().any(|name| is_called(step, name))
    });
    Ok((context, steps))
}
