//! What the words of `interface.txt` stand for: parameters in C, and an argument in Rust.

use crate::types::{SIZE, Type};

pub struct Parameter {
    pub name: String,
    pub kind: Type,
}

const GEOMETRY: [&str; 11] = [
    "channels",
    "height",
    "width",
    "kernel_h",
    "kernel_w",
    "pad_h",
    "pad_w",
    "stride_h",
    "stride_w",
    "dilation_h",
    "dilation_w",
];

/// The parameters of a routine, and the arguments of the function behind it.
pub fn expand(words: &str) -> (Vec<Parameter>, Vec<String>) {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for word in words.split_whitespace() {
        let used = word.trim_start_matches('_');
        let (name, form) = used.split_once(':').unwrap_or((used, ""));
        let (own, argument) = meaning(name, form);
        parameters.extend(own);
        arguments.extend(argument.filter(|_| used == word));
    }
    (parameters, arguments)
}

fn parameter(name: impl Into<String>, kind: Type) -> Parameter {
    Parameter { name: name.into(), kind }
}

fn meaning(name: &str, form: &str) -> (Vec<Parameter>, Option<String>) {
    let one = |kind, argument| (vec![parameter(name, kind)], Some(argument));
    let plain = |kind| one(kind, name.to_owned());
    let option = |kind| one(Type::Enumeration(kind), format!("{name}.decode()?"));
    let queue = Type::Handle("cl_command_queue").pointer();
    let text = Type::Builtin("char").constant().pointer();
    match (name, form) {
        ("layout", _) => option("Layout"),
        ("a_transpose" | "b_transpose" | "ab_transpose", _) => option("Transpose"),
        ("triangle", _) => option("Triangle"),
        ("diagonal", _) => option("Diagonal"),
        ("side", _) => option("Side"),
        ("kernel_mode", _) => option("KernelMode"),
        ("precision", _) => option("Precision"),
        ("alpha" | "beta", "real") => one(Type::Real, format!("{name}.into()")),
        ("alpha" | "beta" | "cos" | "sin", _) => one(Type::Number, format!("{name}.scalar()")),
        ("alphas" | "betas", _) => one(Type::Number.constant().pointer(), list(name)),
        ("a" | "b" | "c", _) => array(name, &name.to_uppercase(), Some("ld"), form),
        ("x" | "y" | "z", _) => array(name, &name.to_uppercase(), Some("inc"), form),
        // A buffer and an offset, with the statuses of that role.
        (_, "A" | "B" | "C" | "Scalar") => array(name, form, None, ""),
        ("geometry", _) => {
            let sizes = GEOMETRY.map(|name| parameter(name, SIZE));
            (sizes.into(), Some(format!("[{}]", GEOMETRY.join(", "))))
        }
        ("queued", _) => {
            let event = Type::Handle("cl_event").pointer();
            (vec![parameter("queue", queue), parameter("event", event)], None)
        }
        ("queue", _) => plain(queue),
        ("device", _) => plain(Type::Handle("cl_device_id")),
        ("temp_buffer", _) => plain(Type::Handle("cl_mem")),
        ("temp_buffer_size", _) => one(SIZE.reference(), format!("{name}.as_mut()")),
        ("fraction", _) => plain(Type::Builtin("double")),
        ("kernel_name", "c") => plain(text),
        ("kernel_name", _) => plain(Type::string().constant().reference()),
        ("parameters", "const") => plain(Type::map().constant().reference()),
        ("parameters", _) => plain(Type::map().reference()),
        ("parameters_names", _) => plain(text.pointer()),
        ("parameters_values", _) => plain(SIZE.constant().pointer()),
        _ => plain(SIZE),
    }
}

fn list(name: &str) -> String {
    format!("list({name}, batch_count)?")
}

/// In a batch, the `form` says whether the members' offsets are `listed` or `strided`.
fn array(
    name: &str,
    role: &str,
    step: Option<&str>,
    form: &str,
) -> (Vec<Parameter>, Option<String>) {
    let [buffer, offset, offsets, stride] =
        ["buffer", "offset", "offsets", "stride"].map(|part| format!("{name}_{part}"));
    let step = step.map(|step| format!("{name}_{step}"));
    let mut parameters = vec![parameter(&buffer, Type::Handle("cl_mem"))];
    parameters.push(match form {
        "listed" => parameter(&offsets, SIZE.constant().pointer()),
        _ => parameter(&offset, SIZE),
    });
    parameters.extend(step.iter().map(|step| parameter(step, SIZE)));
    parameters.extend((form == "strided").then(|| parameter(&stride, SIZE)));

    let step = step.as_deref().unwrap_or("0");
    let at = |offset: &str| format!("Array::new(Role::{role}, {buffer}, {offset}, {step})");
    let argument = match form {
        "listed" => format!("({}, {})", at("0"), list(&offsets)),
        "strided" => format!("({}, {stride})", at(&offset)),
        _ => at(&offset),
    };
    (parameters, Some(argument))
}
