//! Turns the input, whatever its kind, into an image and a function in it.

use std::path::Path;

use loongasm::codegen;
use loongasm::frontend::llvm;
use loongasm::ir::Signature;
use loongasm::sim::Image;

use super::Arguments;
use crate::report::{Failure, Report, Source};

pub struct Program {
    pub image: Image,
    pub entry: u64,
    /// Only IR has one.
    pub signature: Option<Signature>,
}

enum Kind {
    Elf,
    Ir,
    Assembly,
}

impl Program {
    pub fn load(
        arguments: &Arguments,
        source: Source<'_>,
        report: &mut Report,
    ) -> Result<Self, Failure> {
        let loaded = match kind(&arguments.file, source.text) {
            Kind::Elf => Image::load(source.text).map(|image| (image, None)),
            Kind::Ir => compile(arguments, source.text).map(|(image, signature, warnings)| {
                report.warnings(source, &warnings);
                (image, signature)
            }),
            Kind::Assembly => {
                // An instruction that the CPU lacks is a fault only if it is reached.
                let compiler_options = arguments.target.compiler_options();
                let object =
                    arguments.reading.object(&arguments.file, source, compiler_options, report)?;
                Image::load(&object).map(|image| (image, None))
            }
        };
        let (image, signature) = loaded.map_err(|error| report.error(source, &error))?;
        let name = arguments.call.as_str();
        match image.symbol(name).filter(|_| image.functions().any(|function| function == name)) {
            Some(entry) => Ok(Self { image, entry, signature }),
            None => {
                let message = format!("the file defines no function `{name}`");
                Err(report.error_in(source, &message, &suggestion(name, &image)))
            }
        }
    }
}

fn kind(path: &Path, contents: &[u8]) -> Kind {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let text = contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(contents);
    let defines_function = |line: &[u8]| {
        let rest = line.trim_ascii_start().strip_prefix(b"define").unwrap_or_default();
        rest.first().is_some_and(u8::is_ascii_whitespace) && rest.contains(&b'@')
    };
    match extension.as_encoded_bytes() {
        _ if contents.starts_with(b"\x7fELF") => Kind::Elf,
        b"ll" | b"bc" => Kind::Ir,
        b"s" | b"sx" => Kind::Assembly,
        b"o" | b"so" | b"a" => Kind::Elf,
        _ if contents.starts_with(b"!<arch>") => Kind::Elf,
        _ if text.split(|&byte| byte == b'\n').any(defines_function) => Kind::Ir,
        _ => Kind::Assembly,
    }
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
