//! Reads an assembly file, for every subcommand that takes one.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use loongasm::syntax::{Options, Syntax};

use crate::cc::{self, Compiler};
use crate::report::{Failure, Report, Source};

/// How to read an assembly file.
#[derive(clap::Args)]
pub struct Reading {
    /// A folder to look for included files in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,

    /// A macro to define if the file is preprocessed, or else a symbol. V is 1 unless given
    #[arg(short = 'D', value_name = "NAME[=V]")]
    define: Vec<String>,

    /// A symbol to define, or in Go's syntax a macro. V is 1 unless given
    #[arg(long, value_name = "NAME[=V]")]
    defsym: Vec<String>,

    #[command(flatten)]
    pub compiler: Compiler,
}

/// What to give to the assembler.
pub struct Input<'a> {
    pub text: Cow<'a, [u8]>,
    pub options: Options,
}

impl Reading {
    /// Puts `contents`, which are those of `file`, through the C preprocessor if they need it.
    /// `compiler_options` come before the user's own.
    pub fn input<'a>(
        &self,
        syntax: Syntax,
        file: &Path,
        contents: &'a [u8],
        mut compiler_options: Vec<OsString>,
        report: &mut Report,
    ) -> Result<Input<'a>, Failure> {
        let needs_preprocessor = syntax == Syntax::Gnu
            && file.extension().is_some_and(|extension| extension == "S" || extension == "sx")
            && (self.compiler.has_flags() || has_directive(contents));
        if !needs_preprocessor {
            let options = self.options(self.define.iter().chain(&self.defsym));
            return Ok(Input { text: contents.into(), options });
        }
        compiler_options.extend(["-E", "-x", "assembler-with-cpp"].map(OsString::from));
        let text = self.compiler.run(&self.with_macros(compiler_options), file, report)?;
        Ok(Input { text: text.into(), options: self.options(self.defsym.iter()) })
    }

    /// `compiler_options`, and then `-I` and `-D` for the C preprocessor.
    pub fn with_macros(&self, mut compiler_options: Vec<OsString>) -> Vec<OsString> {
        compiler_options.extend(cc::preprocessor_options(&self.include, &self.define));
        compiler_options
    }

    /// A file that is an object already, or else the object of C, C++ or assembly. That may have the
    /// instructions of any CPU.
    pub fn any_object(
        &self,
        syntax: Syntax,
        file: &Path,
        source: Source<'_>,
        compiler_options: Vec<OsString>,
        report: &mut Report,
    ) -> Result<Vec<u8>, Failure> {
        if source.text.starts_with(b"\x7fELF") || source.text.starts_with(b"!<arch>\n") {
            return Ok(source.text.to_vec());
        }
        if cc::is_source(file) {
            let options = self.with_macros(compiler_options);
            return self.compiler.compile(file, cc::Product::Object, options, report);
        }
        let input = self.input(syntax, file, source.text, compiler_options, report)?;
        let assembled = syntax.assemble(source.name, &input.text, &input.options);
        let assembled = assembled.map_err(|errors| report.errors(source, &errors))?;
        report.warnings(source, assembled.warnings());
        Ok(assembled.object().to_vec())
    }

    fn options<'d>(&self, definitions: impl Iterator<Item = &'d String>) -> Options {
        let options = self.include.iter().fold(Options::new(), Options::include_folder);
        definitions.fold(options, |options, definition| {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options.define(name, value)
        })
    }
}

/// Whether the C preprocessor would obey some line of the text.
///
/// The assembler's `directive_name` asks something else: whether a line looks meant for the
/// preprocessor. That one leads to a complaint, and so spares prose such as `# define the frame`. This
/// one decides whether a `.S` file comes out as it would from GCC, which obeys such a line too.
fn has_directive(text: &[u8]) -> bool {
    let mut rest = crate::files::without_mark(text);
    while !rest.is_empty() {
        rest = after_blanks(rest);
        if rest.strip_prefix(b"#").or(rest.strip_prefix(b"%:")).is_some_and(is_directive) {
            return true;
        }
        let line_len = rest.iter().position(|byte| b"\r\n".contains(byte));
        rest = line_len.map_or(&[], |len| &rest[len + 1..]);
    }
    false
}

fn is_directive(after_hash: &[u8]) -> bool {
    let rest = after_blanks(after_hash);
    let touches_hash = rest.len() == after_hash.len();
    let len = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    match &rest[..len] {
        b"define" | b"undef" | b"include" | b"include_next" | b"import" | b"embed" => true,
        b"ifdef" | b"ifndef" | b"elif" | b"endif" | b"error" | b"warning" | b"pragma" => true,
        // Many a comment starts with `# if`. A real conditional is found by its `#endif`.
        b"if" | b"else" | b"line" => touches_hash,
        _ => false,
    }
}

/// Passes blanks, block comments and escaped line ends, none of which hides a directive.
fn after_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | 0x0b | 0x0c, rest @ ..]
            | [b'\\', b'\n', rest @ ..]
            | [b'\\', b'\r', b'\n', rest @ ..] => rest,
            [b'/', b'*', inside @ ..] => {
                let len = inside.windows(2).position(|pair| pair == b"*/");
                len.map_or(&[], |len| &inside[len + 2..])
            }
            _ => return text,
        };
    }
}
