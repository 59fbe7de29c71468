//! Turns the input, whatever its kind, into an image and a function in it.

use std::path::Path;

use loongasm::codegen;
use loongasm::frontend::llvm;
use loongasm::ir::Signature;
use loongasm::sim::Image;
use loongasm::syntax::Syntax;

use super::Arguments;
use crate::cc::{self, Product};
use crate::report::{Failure, Report, Source};

pub struct Program {
    pub image: Image,
    pub entry: u64,
    /// Only IR has one.
    pub signature: Option<Signature>,
}

enum Format {
    Elf,
    Ir,
    Assembly,
    Source,
}

impl Program {
    pub fn load(
        arguments: &Arguments,
        source: Source<'_>,
        report: &mut Report,
    ) -> Result<Self, Failure> {
        let (image, signature) = match format_of(&arguments.file, source.text) {
            Format::Elf => {
                (Image::load(source.text).map_err(|error| report.error(source, &error))?, None)
            }
            Format::Ir => {
                let (image, signature, warnings) = compile(arguments, source.text)
                    .map_err(|error| report.error(source, &error))?;
                report.warnings(source, &warnings);
                (image, signature)
            }
            Format::Assembly => (assemble(arguments, source, report)?, None),
            Format::Source => build(arguments, source, report)?,
        };
        let name = arguments.call.as_str();
        if let Some(entry) = image.symbol(name)
            && image.functions().any(|function| function == name)
        {
            return Ok(Self { image, entry, signature });
        }
        let message = format!("the file defines no function `{name}`");
        Err(report.error_in(source, &message, &suggestion(name, &image)))
    }
}

fn format_of(path: &Path, contents: &[u8]) -> Format {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let text = crate::files::without_mark(contents);
    let defines_function = |line: &[u8]| {
        let rest = line.trim_ascii_start().strip_prefix(b"define").unwrap_or_default();
        rest.first().is_some_and(u8::is_ascii_whitespace) && rest.contains(&b'@')
    };
    match extension.as_encoded_bytes() {
        _ if contents.starts_with(b"\x7fELF") => Format::Elf,
        _ if cc::is_source(path) => Format::Source,
        b"ll" | b"bc" => Format::Ir,
        b"s" | b"sx" => Format::Assembly,
        b"o" | b"so" | b"a" => Format::Elf,
        _ if contents.starts_with(b"!<arch>") => Format::Elf,
        _ if text.split(|&byte| byte == b'\n').any(defines_function) => Format::Ir,
        _ => Format::Assembly,
    }
}

/// Takes the instructions of any CPU: one that the chosen CPU lacks is a fault only if it is reached.
fn assemble(
    arguments: &Arguments,
    source: Source<'_>,
    report: &mut Report,
) -> Result<Image, Failure> {
    let compiler_options = arguments.target.compiler_options();
    let input = arguments.reading.input(
        Syntax::Gnu,
        &arguments.file,
        source.text,
        compiler_options,
        report,
    )?;
    let loaded = Syntax::Gnu.load(source.name, &input.text, &input.options);
    let (image, warnings) = loaded.map_err(|errors| report.errors(source, &errors))?;
    report.warnings(source, &warnings);
    Ok(image)
}

/// Loads the C compiler's own object. Clang's IR tells the function's signature.
fn build(
    arguments: &Arguments,
    source: Source<'_>,
    report: &mut Report,
) -> Result<(Image, Option<Signature>), Failure> {
    let compiler = &arguments.reading.compiler;
    let mut options = arguments.reading.with_macros(arguments.target.compiler_options());
    let object = compiler.compile(&arguments.file, Product::Object, options.clone(), report)?;
    let image = Image::load(&object).map_err(|error| report.error(source, &error))?;
    // Any warnings have been shown once.
    options.push("-w".into());
    let ir = compiler.compile(&arguments.file, Product::Ir, options, report)?;
    let module = llvm::parse_specification(ir).ok();
    let signature = module.and_then(|module| module.signature_of(&arguments.call).cloned());
    if signature.is_none() && arguments.returns.is_none() && image.symbol(&arguments.call).is_some()
    {
        report.plain_warning("the compiler's IR does not tell the function's types, so its result is taken for an i64; give them with `--returns` and `TYPE:VALUE`");
    }
    Ok((image, signature))
}

fn compile(
    arguments: &Arguments,
    text: &[u8],
) -> Result<(Image, Option<Signature>, Vec<loongasm::Error>), loongasm::Error> {
    let options = codegen::Options::new().features(arguments.target.changes());
    let options = arguments.target.cpu.map_or(options, |cpu| options.cpu(cpu));
    let module = llvm::parse(text)?;
    let (compiled, warnings) = codegen::compile_with_warnings(&module, options)?;
    let image = Image::from_module(&compiled)?;
    Ok((image, module.signature_of(&arguments.call).cloned(), warnings))
}

fn suggestion(name: &str, image: &Image) -> String {
    const MAX_SHOWN: usize = 3;
    let mut functions: Vec<_> = image.functions().collect();
    functions.sort_by_cached_key(|function| strsim::osa_distance(name, function));
    let shown: Vec<_> = functions.iter().take(MAX_SHOWN).map(|name| format!("`{name}`")).collect();
    match functions.len() {
        _ if image.symbol(name).is_some() => {
            "it has that name only as data, an undefined symbol or an indirect function".into()
        }
        0 => "it defines no functions at all".into(),
        1..=MAX_SHOWN => format!("it defines {}", shown.join(", ")),
        _ => format!("the nearest names are {}", shown.join(", ")),
    }
}
