//! The types of parameters, and their spellings in each language.

/// One of the five types of elements.
pub struct Number {
    pub letter: char,
    /// In the names of routines whose result is real, even for complex data.
    pub long_prefix: &'static str,
    pub rust: &'static str,
    c: &'static str,
    /// The real type or part, in Rust and in C.
    real: [&'static str; 2],
}

pub const NUMBERS: [Number; 5] = [
    Number { letter: 's', long_prefix: "S", rust: "f32", c: "float", real: ["f32", "float"] },
    Number { letter: 'd', long_prefix: "D", rust: "f64", c: "double", real: ["f64", "double"] },
    Number {
        letter: 'c',
        long_prefix: "Sc",
        rust: "Complex32",
        c: "cl_float2",
        real: ["f32", "float"],
    },
    Number {
        letter: 'z',
        long_prefix: "Dz",
        rust: "Complex64",
        c: "cl_double2",
        real: ["f64", "double"],
    },
    Number {
        letter: 'h',
        long_prefix: "H",
        rust: "f16",
        c: "cl_half",
        real: ["f16", "unsigned short"],
    },
];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// The routine's type of elements.
    Number,
    /// Its real part.
    Real,
    Builtin(&'static str),
    Enumeration(&'static str),
    /// One of OpenCL's, such as `cl_mem`.
    Handle(&'static str),
    /// A class by its qualified name, with its template's arguments.
    Class(String, Vec<Type>),
    Const(Box<Type>),
    Pointer(Box<Type>),
    Reference(Box<Type>),
}

pub const SIZE: Type = Type::Builtin("size_t");

impl Type {
    pub fn class(name: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Class(name.into(), arguments.into())
    }

    pub fn string() -> Self {
        let of_char = |name| Self::class(name, [Self::Builtin("char")]);
        let arguments =
            [Self::Builtin("char"), of_char("std::char_traits"), of_char("std::allocator")];
        Self::class("std::__cxx11::basic_string", arguments)
    }

    /// `std::unordered_map<std::string, size_t>`.
    pub fn map() -> Self {
        let of_string = |name| Self::class(name, [Self::string()]);
        let pair = Self::class("std::pair", [Self::string().constant(), SIZE]);
        let allocator = Self::class("std::allocator", [pair]);
        let arguments =
            [Self::string(), SIZE, of_string("std::hash"), of_string("std::equal_to"), allocator];
        Self::class("std::unordered_map", arguments)
    }

    pub fn constant(self) -> Self {
        Self::Const(self.into())
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(self.into())
    }

    pub fn reference(self) -> Self {
        Self::Reference(self.into())
    }

    /// The C++ type that `Number` or `Real` stands for.
    pub fn instance(&self, number: &Number) -> Self {
        let real = Self::Builtin(number.real[1]);
        let is_complex = *self == Self::Number && number.rust != number.real[0];
        if is_complex { Self::class("std::complex", [real]) } else { real }
    }

    pub fn in_rust(&self, number: &Number) -> String {
        match self {
            Self::Number => number.rust.into(),
            Self::Real => number.real[0].into(),
            Self::Builtin("size_t") => "usize".into(),
            Self::Builtin("double") => "f64".into(),
            Self::Enumeration(_) => "c_int".into(),
            Self::Handle(_) => "*mut c_void".into(),
            Self::Builtin(_) | Self::Class(..) => "c_void".into(),
            Self::Const(inner) => inner.in_rust(number),
            Self::Pointer(inner) | Self::Reference(inner) => {
                format!("*mut {}", inner.in_rust(number))
            }
        }
    }

    pub fn in_c(&self, number: &Number) -> String {
        match self {
            Self::Number => number.c.into(),
            Self::Real => number.real[1].into(),
            Self::Enumeration(name) => format!("CLBlast{name}"),
            Self::Const(inner) => format!("const {}", inner.in_c(number)),
            Self::Pointer(inner) | Self::Reference(inner) => format!("{}*", inner.in_c(number)),
            other => other.in_cpp(&[]),
        }
    }

    /// `template` lists what `T` and `U` stand for.
    pub fn in_cpp(&self, template: &[Self]) -> String {
        match self {
            Self::Number | Self::Real => if template[0] == *self { "T" } else { "U" }.into(),
            Self::Builtin(name) | Self::Enumeration(name) | Self::Handle(name) => (*name).into(),
            Self::Class(..) if *self == Self::string() => "std::string".into(),
            Self::Class(name, arguments) => {
                let [key, value] = [0, 1].map(|index| arguments[index].in_cpp(template));
                format!("{name}<{key}, {value}>")
            }
            Self::Const(inner) => format!("const {}", inner.in_cpp(template)),
            Self::Pointer(inner) => format!("{}*", inner.in_cpp(template)),
            Self::Reference(inner) => format!("{}&", inner.in_cpp(template)),
        }
    }
}
