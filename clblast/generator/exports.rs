//! The Rust side of the interface.

use crate::mangling;
use crate::table::{Enumeration, Interface, Routine};
use crate::types::Number;

/// The statuses as constants, and a decoder for each option.
pub fn enumerations(interface: &Interface) -> String {
    let code = |Enumeration { name, values }: &Enumeration| {
        let each = |line: fn(&str, &str) -> String| {
            String::from_iter(values.iter().map(|(variant, value)| line(variant, value)))
        };
        match *name {
            "StatusCode" => {
                let constants =
                    each(|name, value| format!("pub const {name}: Self = Self({value});\n"));
                format!(
                    "#[allow(dead_code, non_upper_case_globals)]\nimpl Status {{\n{constants}}}\n"
                )
            }
            "Precision" => String::new(),
            _ => {
                let arms = each(|variant, value| format!("{value} => Some(Self::{variant}),\n"));
                format!(
                    "impl Coded for {name} {{\nfn from_code(code: c_int) -> Option<Self> {{\n\
                     match code {{\n{arms}_ => None,\n}}}}}}\n"
                )
            }
        }
    };
    interface.enumerations.iter().map(code).collect()
}

/// For each routine and type, one function under its C name and one under its C++ name.
pub fn symbols(interface: &Interface, has_cpp: bool) -> String {
    let mut code = String::new();
    for routine in &interface.routines {
        for number in routine.numbers() {
            let cpp = routine.cpp_name.filter(|_| has_cpp);
            let cpp = cpp.map(|name| mangling::symbol(routine, name, number));
            let symbols = Vec::from_iter(routine.c_name(number).into_iter().chain(cpp));
            if !symbols.is_empty() {
                code += &exported(routine, number, &symbols);
            }
        }
    }
    code
}

fn exported(routine: &Routine, number: &Number, symbols: &[String]) -> String {
    let names = Vec::from_iter(routine.parameters.iter().map(|it| it.name.as_str()));
    let typed =
        routine.parameters.iter().map(|it| format!("{}: {}, ", it.name, it.kind.in_rust(number)));
    let (parameters, forwarded) = (String::from_iter(typed), names.join(", "));
    let function = routine.function.replace("<T", &format!("::<{}", number.rust));
    let arguments = routine.arguments.join(", ");
    let body = match names.contains(&"event") {
        true => {
            format!("queued::<{}>(queue, event, |call| {function}(call, {arguments}))", number.rust)
        }
        false => format!("{function}({arguments})"),
    };
    let export = |(index, symbol)| {
        format!(
            "#[unsafe(export_name = \"{symbol}\")]\n\
             unsafe extern \"C\" fn export_{index}({parameters}) -> c_int {{ unsafe {{ run({forwarded}) }} }}\n"
        )
    };
    format!(
        "const _: () = {{\n#[inline(never)]\n\
         unsafe fn run({parameters}) -> c_int {{ guarded(|| unsafe {{ {body} }}) }}\n{}}};\n",
        String::from_iter(symbols.iter().enumerate().map(export))
    )
}
