//! Runs the C compiler.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use loongasm::check::Severity;

use crate::files::{self, Contents};
use crate::report::{Failure, Report};

const DEFAULT_PROGRAM: &str = "clang";
const TARGET: &str = "--target=loongarch64-linux-gnu";

/// The bytes that the compiler may write. A few lines of macros can ask for any amount.
const MAX_OUTPUT: u64 = 512 << 20;

/// Which C compiler to run, and how.
#[derive(clap::Args)]
pub struct Compiler {
    /// The C compiler, for a .c, .cc or .cpp file and to preprocess a .S file [default: clang]
    #[arg(long, value_name = "PROGRAM")]
    cc: Option<PathBuf>,

    /// More options for the C compiler, quoted as in a shell
    #[arg(long, value_name = "STRING", allow_hyphen_values = true, value_parser = words)]
    cflags: Vec<Box<[String]>>,
}

fn words(text: &str) -> Result<Box<[String]>, &'static str> {
    shlex::split(text).map(Into::into).ok_or("a quotation is not closed")
}

/// Whether `file` is named as C or C++ is.
pub fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| {
        ["c", "cc", "cpp", "cxx", "c++", "C"].iter().any(|it| extension == *it)
    })
}

/// `-I` for each folder, and `-D` for each macro.
pub fn preprocessor_options(folders: &[PathBuf], macros: &[String]) -> Vec<OsString> {
    let folders = folders.iter().flat_map(|folder| ["-I".into(), folder.into()]);
    folders.chain(macros.iter().flat_map(|definition| ["-D".into(), definition.into()])).collect()
}

/// What a C or C++ file is compiled to.
#[derive(Clone, Copy)]
pub enum Product {
    Ir,
    Object,
}

impl Compiler {
    /// Compiles a C or C++ file, at `-O2` unless `--cflags` says otherwise.
    pub fn compile(
        &self,
        file: &Path,
        product: Product,
        mut options: Vec<OsString>,
        report: &mut Report,
    ) -> Result<Vec<u8>, Failure> {
        options.push("-O2".into());
        if let Product::Ir = product {
            options.extend(["-S", "-emit-llvm", "-o", "-"].map(OsString::from));
            return self.run(&options, file, report);
        }
        // GCC cannot write an object to a pipe.
        let folder = tempfile::tempdir()?;
        let object = folder.path().join("source.o");
        options.extend(["-c".into(), "-o".into(), object.clone().into()]);
        self.run(&options, file, report)?;
        let action = || format!("cannot read the object of {}", file.display());
        std::fs::read(object).map_err(|error| Failure::Io(action(), error))
    }

    /// The name for messages and the text of a file of IR, or of the IR of a C or C++ file.
    pub fn ir(
        &self,
        file: &Path,
        options: Vec<OsString>,
        report: &mut Report,
    ) -> Result<(String, Contents), Failure> {
        let (name, contents) = files::read(file)?;
        if !is_source(file) {
            return Ok((name, contents));
        }
        let ir = self.compile(file, Product::Ir, options, report)?;
        // GCC takes `-emit-llvm` for an option of the linker's, and prints assembly.
        if !ir.starts_with(b"; ModuleID") {
            let cause = io::Error::other("the compiler prints none; name a clang with `--cc`");
            return Err(Failure::Io(format!("cannot get LLVM IR for {name}"), cause));
        }
        Ok((format!("{name} (as LLVM IR)"), Box::new(ir)))
    }

    /// Whether it knows where the target's C library has its headers.
    pub fn has_own_headers(&self) -> bool {
        let mut flags = self.cflags.iter().flatten();
        flags.any(|flag| flag.starts_with("--sysroot"))
            || self.cc.as_deref().is_some_and(is_for_loongarch)
    }

    pub fn has_flags(&self) -> bool {
        self.cflags.iter().any(|flags| !flags.is_empty())
    }

    /// What the compiler writes to standard output when it is given `options` and `file`. Its
    /// messages go to standard error, and count as a warning if it succeeds.
    pub fn run(
        &self,
        options: &[OsString],
        file: &Path,
        report: &mut Report,
    ) -> Result<Vec<u8>, Failure> {
        let program = self.cc.as_deref().unwrap_or(Path::new(DEFAULT_PROGRAM));
        let mut command = Command::new(program);
        if self.cc.is_none() || !is_for_loongarch(program) {
            command.arg(TARGET);
        }
        command.args(options).args(self.cflags.iter().flatten()).arg(as_operand(file));
        output_of(command, report).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => io::Error::other(
                    "there is no such C compiler; install it, or name another with `--cc`",
                ),
                _ => error,
            };
            Failure::Io(
                format!("cannot put {} through `{}`", file.display(), program.display()),
                cause,
            )
        })
    }
}

/// Whether the compiler is for LoongArch by default. Any other is told the target: clang obeys, and a
/// GCC for another machine refuses, which is better than its defining that machine's macros.
fn is_for_loongarch(program: &Path) -> bool {
    let answer = Command::new(program).arg("-dumpmachine").output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"loongarch64"))
}

/// The path, spelled so that a compiler takes it for neither an option nor a file of options.
fn as_operand(file: &Path) -> PathBuf {
    match file.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(file),
        _ => file.into(),
    }
}

fn output_of(mut command: Command, report: &mut Report) -> io::Result<Vec<u8>> {
    // A second pipe could fill up, and stop the compiler, while the first is being read.
    let mut messages = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
    let mut child = command.spawn()?;
    let mut output = Vec::new();
    let pipe = child.stdout.take().expect("standard output is piped");
    // This closes the pipe, which ends a compiler that has more to write.
    pipe.take(MAX_OUTPUT + 1).read_to_end(&mut output)?;
    if output.len() as u64 > MAX_OUTPUT {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("it expands to more than {} MiB", MAX_OUTPUT >> 20)));
    }
    let status = child.wait()?;
    messages.rewind()?;
    if io::copy(&mut messages, &mut io::stderr())? > 0 {
        report.count(Severity::Warning);
    }
    if !status.success() {
        return Err(io::Error::other(format!("it failed ({status})")));
    }
    Ok(output)
}
