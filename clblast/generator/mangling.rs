//! The symbols of C++ functions, by the Itanium ABI, with GNU's library and 64-bit sizes.

use crate::table::Routine;
use crate::types::{Number, Type};

struct Mangler {
    text: String,
    /// The types and prefixes written so far. A repeat is written as its index here.
    seen: Vec<Type>,
    template: Vec<Type>,
}

pub fn symbol(routine: &Routine, name: &str, number: &Number) -> String {
    let template = routine.template();
    let instances = Vec::from_iter(template.iter().map(|it| it.instance(number)));
    let mut mangler = Mangler { text: "_ZN".into(), seen: Vec::new(), template };
    if instances.is_empty() {
        mangler.prefix("clblast");
        mangler.text += &format!("{}{name}E", name.len());
    } else {
        mangler.prefix(&format!("clblast::{name}"));
        mangler.arguments(&instances);
        mangler.text += "E";
        // Only a template's symbol has its result.
        mangler.write(&Type::Enumeration("StatusCode"));
    }
    routine.parameters.iter().for_each(|parameter| mangler.write(&parameter.kind));
    mangler.text + if routine.parameters.is_empty() { "v" } else { "" }
}

impl Mangler {
    fn write(&mut self, kind: &Type) {
        match kind {
            Type::Builtin(name) => self.text.push(builtin(name)),
            Type::Enumeration(name) => self.write(&Type::class(&format!("clblast::{name}"), [])),
            Type::Handle(name) => self.write(&Type::class(&format!("_{name}"), []).pointer()),
            Type::Number | Type::Real => self.once(kind, |this| {
                this.text += if this.template[0] == *kind { "T_" } else { "T0_" };
            }),
            Type::Class(name, arguments) => self.once(kind, |this| this.class(name, arguments)),
            Type::Const(inner) => self.once(kind, |this| this.qualified('K', inner)),
            Type::Pointer(inner) => self.once(kind, |this| this.qualified('P', inner)),
            Type::Reference(inner) => self.once(kind, |this| this.qualified('R', inner)),
        }
    }

    /// Calls `spell` the first time, and writes a reference after that.
    fn once(&mut self, kind: &Type, spell: impl FnOnce(&mut Self)) {
        match self.seen.iter().position(|seen| seen == kind) {
            Some(0) => self.text += "S_",
            Some(index) => {
                let digit = char::from_digit(index as u32 - 1, 36).expect("at most 37 types");
                self.text += &format!("S{}_", digit.to_ascii_uppercase());
            }
            None => {
                spell(self);
                // A class that is no template was noted as a prefix.
                if !self.seen.contains(kind) {
                    self.seen.push(kind.clone());
                }
            }
        }
    }

    fn qualified(&mut self, code: char, inner: &Type) {
        self.text.push(code);
        self.write(inner);
    }

    fn class(&mut self, name: &str, arguments: &[Type]) {
        let is_nested = name.trim_start_matches("std::").contains("::");
        self.text += if is_nested { "N" } else { "" };
        self.prefix(name);
        if !arguments.is_empty() {
            self.arguments(arguments);
        }
        self.text += if is_nested { "E" } else { "" };
    }

    fn prefix(&mut self, path: &str) {
        match path {
            "std" => self.text += "St",
            "std::allocator" => self.text += "Sa",
            _ => self.once(&Type::class(path, []), |this| {
                let name = path.rsplit_once("::").map_or(path, |(scope, name)| {
                    this.prefix(scope);
                    name
                });
                this.text += &format!("{}{name}", name.len());
            }),
        }
    }

    fn arguments(&mut self, arguments: &[Type]) {
        self.text += "I";
        arguments.iter().for_each(|argument| self.write(argument));
        self.text += "E";
    }
}

fn builtin(name: &str) -> char {
    match name {
        "char" => 'c',
        "unsigned short" => 't',
        "size_t" => 'm',
        "float" => 'f',
        "double" => 'd',
        _ => panic!("{name} has no code"),
    }
}
