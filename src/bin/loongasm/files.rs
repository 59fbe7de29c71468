//! Reading and writing, where `-` is standard input or output.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, Read, StdoutLock, Write};
use std::ops::Deref;
use std::path::Path;

use crate::report::{Failure, Source};

pub const STANDARD_INPUT: &str = "<stdin>";

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file's bytes.
pub type Contents = Box<dyn Deref<Target = [u8]>>;

/// The file's name for messages, and its contents.
pub fn read(path: &Path) -> Result<(String, Contents), Failure> {
    let name = if is_standard(path) { STANDARD_INPUT.into() } else { path.display().to_string() };
    let contents = if is_standard(path) {
        read_all(io::stdin())
    } else {
        fs::File::open(path).and_then(read_file)
    };
    contents
        .map(|contents| (name.clone(), contents))
        .map_err(|error| Failure::Io(format!("cannot read {name}"), error))
}

fn read_all(mut input: impl Read) -> io::Result<Contents> {
    let mut contents = Vec::new();
    input.read_to_end(&mut contents).map(|_| Box::new(contents) as Contents)
}

#[allow(
    unsafe_code,
    reason = "copying a large file into fresh pages is a fifth of what `as` takes"
)]
fn read_file(file: fs::File) -> io::Result<Contents> {
    let is_large =
        file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 1 << 20);
    // SAFETY: sound as long as no other process changes the file during the run, as for any linker.
    let mapped = is_large
        .then(|| unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok())
        .flatten();
    mapped.map_or_else(|| read_all(file), |mapped| Ok(Box::new(mapped)))
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    if is_standard(path) {
        let mut out = io::stdout().lock();
        return Ok(out.write_all(contents).and_then(|()| out.flush())?);
    }
    replace(path, contents)
        .map_err(|error| Failure::Io(format!("cannot write {}", path.display()), error))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must not be replaced, and neither must a link to the real file.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any new file, so that it gets the usual permissions rather than a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(contents)?;
    existing.map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// Refuses to write a command's output over its own input.
pub fn check_distinct(input: &Path, output: &Path) -> Result<(), Failure> {
    let real = |path: &Path| {
        fs::canonicalize(path).ok().filter(|real| real.is_file() && !is_standard(path))
    };
    match real(input) {
        Some(input) if Some(&input) == real(output).as_ref() => Err(Failure::Io(
            format!("cannot write {}", output.display()),
            io::Error::other("it is the input"),
        )),
        _ => Ok(()),
    }
}

pub type Output = BufWriter<StdoutLock<'static>>;

/// Handles each argument or, if there are none, each line of standard input.
pub fn each_item(
    arguments: &[OsString],
    mut handle: impl FnMut(Source<'_>, &mut Output) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.is_empty() {
        each_line(&mut out, &mut handle)?;
    }
    for (argument, number) in arguments.iter().zip(1..) {
        match is_standard(Path::new(argument)) {
            true => each_line(&mut out, &mut handle)?,
            false => handle(
                Source::new(&format!("<argument {number}>"), argument.as_encoded_bytes()),
                &mut out,
            )?,
        }
    }
    Ok(out.flush()?)
}

fn each_line(
    out: &mut Output,
    handle: &mut impl FnMut(Source<'_>, &mut Output) -> io::Result<()>,
) -> Result<(), Failure> {
    let (mut input, mut line) = (BufReader::new(io::stdin().lock()), Vec::new());
    for lines_before in 0.. {
        // Another program may wait for each answer before it sends more.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
        if input
            .read_until(b'\n', &mut line)
            .map_err(|error| Failure::Io(format!("cannot read {STANDARD_INPUT}"), error))?
            == 0
        {
            break;
        }
        handle(Source { name: STANDARD_INPUT, text: line.trim_ascii_end(), lines_before }, out)?;
    }
    Ok(())
}
