//! The C and C++ headers.

use crate::parameters::Parameter;
use crate::table::{Enumeration, Interface, Routine};

fn header(language: &str, guard: &str, body: &str) -> String {
    format!(
        "/* The {language} interface of CLBlast 1.7, as kilnblas provides it. Generated from interface.txt. */\n\
         #ifndef {guard}\n#define {guard}\n\n\
         #ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120\n#endif\n\
         #ifdef __APPLE__\n#include <OpenCL/opencl.h>\n#else\n#include <CL/opencl.h>\n#endif\n\n\
         #define CLBLAST_VERSION_MAJOR 1\n#define CLBLAST_VERSION_MINOR 7\n#define CLBLAST_VERSION_PATCH 0\n\n\
         {body}\n#endif\n"
    )
}

fn values(enumeration: &Enumeration, prefix: &str) -> String {
    let lines =
        enumeration.values.iter().map(|(name, value)| format!("    {prefix}{name} = {value}"));
    format!("{{\n{}\n}}", Vec::from_iter(lines).join(",\n"))
}

fn parameters(routine: &Routine, declare: impl Fn(&Parameter) -> String) -> String {
    Vec::from_iter(routine.parameters.iter().map(declare)).join(", ")
}

pub fn c(interface: &Interface) -> String {
    let mut body = String::from("#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    for enumeration in &interface.enumerations {
        let name = format!("CLBlast{}", enumeration.name);
        let values = values(enumeration, name.trim_end_matches("StatusCode"));
        body += &format!("typedef enum {name}_ {values} {name};\n\n");
    }
    for routine in &interface.routines {
        for number in routine.numbers() {
            let Some(name) = routine.c_name(number) else { continue };
            let list = parameters(routine, |it| format!("{} {}", it.kind.in_c(number), it.name));
            let list = if list.is_empty() { "void" } else { &list };
            body += &format!("CLBlastStatusCode {name}({list});\n");
        }
    }
    header("C", "KILNBLAS_CLBLAST_C_H", &(body + "\n#ifdef __cplusplus\n}\n#endif\n"))
}

pub fn cpp(interface: &Interface) -> String {
    let mut body =
        ["cstdlib", "string", "unordered_map"].map(|it| format!("#include <{it}>\n")).concat();
    body += "\nnamespace clblast {\n\n";
    for enumeration in &interface.enumerations {
        body += &format!("enum class {} {};\n\n", enumeration.name, values(enumeration, "k"));
    }
    for routine in &interface.routines {
        let Some(name) = routine.cpp_name else { continue };
        let template = routine.template();
        let list = parameters(routine, |Parameter { name, kind }| {
            let is_optional = name == "event" || name == "temp_buffer";
            format!(
                "{} {name}{}",
                kind.in_cpp(&template),
                if is_optional { " = nullptr" } else { "" }
            )
        });
        let head =
            ["", "template <typename T> ", "template <typename T, typename U> "][template.len()];
        body += &format!("{head}StatusCode {name}({list});\n");
    }
    header("C++", "KILNBLAS_CLBLAST_H", &(body + "\n}\n"))
}
