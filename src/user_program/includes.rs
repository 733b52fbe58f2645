//! Finds the ways in which a program could make the compiler read a file.

use crate::error::{Error, Result};

const REMEDY: &str = "the cache could not see that file change, so join its text to the source";

pub fn refuse(text: &str, options: &str) -> Result<()> {
    let reads_a_file = |option: &&str| {
        let option = option.trim_start_matches(['"', '\'']);
        let name = option.trim_start_matches('-');
        let stems = ["include", "imacros", "pre-include", "Wp,"];
        option.starts_with('@') || name != option && stems.iter().any(|it| name.starts_with(it))
    };
    if let Some(option) = options.split_whitespace().find(reads_a_file) {
        return Err(Error::invalid("options", format!("`{option}` reads a file; {REMEDY}")));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Compilers differ on whether they translate trigraphs.
    let translated = text.replace("??=", "#").replace("??/", "\\").replace("??'", "^");
    for text in [text, translated] {
        if let Some(line) = without_comments(&spliced(&text)).lines().find(|it| includes(it)) {
            let line: String = line.trim().chars().take(80).collect();
            return Err(Error::invalid("text", format!("`{line}` reads a file; {REMEDY}")));
        }
    }
    Ok(())
}

fn includes(line: &str) -> bool {
    let line = line.trim_start();
    let Some(directive) = line.strip_prefix('#').or_else(|| line.strip_prefix("%:")) else {
        return false;
    };
    ["include", "import", "embed"].iter().any(|name| directive.trim_start().starts_with(name))
        || ["__has_include", "__has_embed"].iter().any(|name| directive.contains(name))
}

/// Joins each line that ends in a backslash to the next. Clang allows blanks after the backslash.
fn spliced(text: &str) -> String {
    let pieces = text.split_inclusive('\n');
    pieces.map(|line| line.trim_ascii_end().strip_suffix('\\').unwrap_or(line)).collect()
}

/// Replaces each comment with a space.
fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(text.len()), text.chars());
    // The quotation mark that will end the current literal.
    let mut quote = None;
    while let Some(mut next) = rest.next() {
        let after = rest.as_str();
        match (quote, next) {
            (None, '/') if after.starts_with('/') => {
                (next, rest) = ('\n', after.split_once('\n').unwrap_or_default().1.chars());
            }
            (None, '/') if after.starts_with('*') => {
                (next, rest) = (' ', after[1..].split_once("*/").unwrap_or_default().1.chars());
            }
            (None, '"' | '\'') => quote = Some(next),
            (Some(_), '\\') if after.starts_with(['\\', '"', '\'']) => {
                code.push(next);
                next = rest.next().unwrap_or(next);
            }
            (Some(end), _) if next == end || next == '\n' => quote = None,
            _ => {}
        }
        code.push(next);
    }
    code
}

#[cfg(test)]
mod tests {
    use super::refuse;

    #[test]
    fn every_spelling_of_an_inclusion_is_refused() {
        for text in [
            "#include \"a.h\"",
            "int a;\r\t#  include<a.h>",
            "#inc\\\r\nlude \"a.h\"",
            "#\\ \ninclude HEADER",
            "/* one\ntwo */ # /* three\n */ include \"a.h\"",
            "%:include \"a.h\"",
            "??=include \"a.h\"",
            "// why??/\n#include \"a.h\"",
            "constant char s[] = \"\\\"/*\";\n#include \"a.h\"\n/**/",
            "#if 0\ndon't\n#endif\n#include_next <a.h>",
            "#import \"a.h\"",
            "#if __has_include(\"a.h\")\n#endif",
        ] {
            let message = refuse(text, "").expect_err(text).to_string();
            assert!(message.contains("`text`") && message.contains("reads a file"), "{message}");
        }
        for options in ["-include a.h", "-D A --include=a.h", "-imacros a.h", "@flags"] {
            assert!(refuse("", options).expect_err(options).to_string().contains("`options`"));
        }
    }

    #[test]
    fn mentions_of_one_are_not() {
        for text in [
            "// #include \"a.h\"",
            "// see \\\n#include \"a.h\"",
            "/*\n#include \"a.h\"\n*/",
            "constant char s[] = \"#include\"; int include; /* é",
            "#define included 1",
        ] {
            assert!(refuse(text, "-D include=1 -I include").is_ok(), "{text}");
        }
    }
}
