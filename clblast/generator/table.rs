//! Reads `interface.txt`.

use crate::parameters::{self, Parameter};
use crate::types::{NUMBERS, Number, Type};

#[derive(Default)]
pub struct Interface {
    pub enumerations: Vec<Enumeration>,
    pub routines: Vec<Routine>,
}

pub struct Enumeration {
    pub name: &'static str,
    pub values: Vec<(&'static str, &'static str)>,
}

pub struct Routine {
    c_pattern: Option<&'static str>,
    pub cpp_name: Option<&'static str>,
    letters: Option<&'static str>,
    pub function: &'static str,
    pub parameters: Vec<Parameter>,
    /// What the function is called with, as Rust.
    pub arguments: Vec<String>,
}

pub fn parse(text: &'static str) -> Interface {
    let mut interface = Interface::default();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("enum ") {
            Some(rest) => add_values(&mut interface.enumerations, rest),
            None => interface.routines.push(Routine::parse(line)),
        }
    }
    interface
}

fn add_values(enumerations: &mut Vec<Enumeration>, line: &'static str) {
    let (name, values) = line.split_once(' ').expect("a name and values");
    let values = values.split_whitespace().map(|it| it.split_once('=').expect("NAME=VALUE"));
    match enumerations.last_mut().filter(|last| last.name == name) {
        Some(last) => last.values.extend(values),
        None => enumerations.push(Enumeration { name, values: values.collect() }),
    }
}

impl Routine {
    fn parse(line: &'static str) -> Self {
        let columns = Vec::from_iter(line.split('|').map(str::trim));
        let [c, cpp, letters, function, words] = columns[..] else { panic!("bad line: {line}") };
        let [c_pattern, cpp_name, letters] = [c, cpp, letters].map(|it| (it != "-").then_some(it));
        let (parameters, arguments) = parameters::expand(words);
        Self { c_pattern, cpp_name, letters, function, parameters, arguments }
    }

    /// Its types. A routine without any is listed once, under a type that nothing uses.
    pub fn numbers(&self) -> impl Iterator<Item = &'static Number> {
        NUMBERS.iter().filter(|number| self.letters.unwrap_or("s").contains(number.letter))
    }

    pub fn c_name(&self, number: &Number) -> Option<String> {
        let name = self.c_pattern?.replace("??", number.long_prefix);
        Some(format!("CLBlast{}", name.replace('?', &number.letter.to_uppercase().to_string())))
    }

    /// What the C++ template's parameters stand for. One with only real scalars takes their type.
    pub fn template(&self) -> Vec<Type> {
        let has = |kind: Type| self.parameters.iter().any(|parameter| parameter.kind == kind);
        match (self.letters, has(Type::Number), has(Type::Real)) {
            (None, ..) => vec![],
            (_, _, false) => vec![Type::Number],
            (_, false, true) => vec![Type::Real],
            (_, true, true) => vec![Type::Number, Type::Real],
        }
    }
}
