//! Reading and writing, where `-` is standard input or output.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, Read, StdoutLock, Write};
use std::ops::Deref;
use std::path::Path;

use crate::report::{Failure, Report, Source};

pub const STANDARD_INPUT: &str = "<stdin>";

/// The most bytes that are read from an input that is not a file on disk. No text may be longer either.
const MAX_STREAM: u64 = i32::MAX as u64;

/// The most bytes in a line, for the commands that answer line by line.
const MAX_LINE: u64 = 16 << 20;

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
    match contents {
        Ok(contents) => Ok((name, contents)),
        Err(error) => Err(Failure::Io(format!("cannot read {name}"), error)),
    }
}

/// Reads a pipe, a device or a small file, none of which need ever end.
fn read_all(mut input: impl Read) -> io::Result<Contents> {
    let mut contents = Vec::new();
    input.by_ref().take(MAX_STREAM).read_to_end(&mut contents)?;
    let is_full = contents.len() as u64 == MAX_STREAM;
    if is_full && input.read(&mut [0])? != 0 {
        return Err(io::Error::other("it is longer than 2 GiB"));
    }
    Ok(Box::new(contents))
}

#[allow(
    unsafe_code,
    reason = "copying a large file into fresh pages is a fifth of what `as` takes"
)]
fn read_file(file: fs::File) -> io::Result<Contents> {
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() > 1 << 20 {
        let mut options = memmap2::MmapOptions::new();
        // A larger file is either refused unread, or read only in part.
        if metadata.len() <= MAX_STREAM {
            options.populate();
        }
        // SAFETY: sound as long as no other process changes the file during the run, as for any linker.
        if let Ok(mapped) = unsafe { options.map(&file) } {
            return Ok(Box::new(mapped));
        }
    }
    read_all(file)
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, contents, None)
}

/// Without a `mode`, a file that exists keeps its own.
pub fn write_with_mode(
    path: &Path,
    contents: &[u8],
    mode: Option<fs::Permissions>,
) -> Result<(), Failure> {
    if is_standard(path) {
        let mut out = io::stdout().lock();
        out.write_all(contents)?;
        return Ok(out.flush()?);
    }
    replace(path, contents, mode)
        .map_err(|error| Failure::Io(format!("cannot write {}", path.display()), error))
}

fn replace(path: &Path, contents: &[u8], mode: Option<fs::Permissions>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must not be replaced, and neither must a link to the real file.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = folder_of(&path);
    // Made like any new file, so that it gets the usual permissions rather than a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(contents)?;
    if let Some(mode) = mode.or(existing.map(|existing| existing.permissions())) {
        file.as_file().set_permissions(mode)?;
    }
    file.persist(path).map_err(|error| error.error)?;
    Ok(())
}

/// Whether the paths lead to one file, or will once that is written. A device or a pipe is no such file.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| match fs::canonicalize(path) {
        _ if is_standard(path) => None,
        Ok(real) => real.is_file().then_some(real),
        Err(_) => Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)),
    };
    real(a).is_some_and(|a| real(b) == Some(a))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses to write a command's output over its own input.
pub fn check_distinct(input: &Path, output: &Path) -> Result<(), Failure> {
    if input.exists() && is_same(input, output) {
        let cause = io::Error::other("it is the input");
        return Err(Failure::Io(format!("cannot write {}", output.display()), cause));
    }
    Ok(())
}

/// A text without the byte order mark that an editor may have put first.
pub fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

pub type Output = BufWriter<StdoutLock<'static>>;

/// Handles each argument or, if there are none, each line of standard input.
pub fn each_item(
    arguments: &[OsString],
    report: &mut Report,
    mut handle: impl FnMut(Source<'_>, &mut Output, &mut Report) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.is_empty() {
        each_line(&mut out, report, &mut handle)?;
    }
    for (argument, number) in arguments.iter().zip(1..) {
        if is_standard(Path::new(argument)) {
            each_line(&mut out, report, &mut handle)?;
        } else {
            let name = format!("<argument {number}>");
            handle(Source::new(&name, argument.as_encoded_bytes()), &mut out, report)?;
        }
    }
    Ok(out.flush()?)
}

fn each_line(
    out: &mut Output,
    report: &mut Report,
    handle: &mut impl FnMut(Source<'_>, &mut Output, &mut Report) -> io::Result<()>,
) -> Result<(), Failure> {
    let failure = |error| Failure::Io(format!("cannot read {STANDARD_INPUT}"), error);
    let mut input = BufReader::new(io::stdin().lock());
    let mut line = Vec::new();
    for lines_before in 0.. {
        // Another program may wait for each answer before it sends more.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
        let len =
            input.by_ref().take(MAX_LINE + 1).read_until(b'\n', &mut line).map_err(failure)?;
        if len == 0 {
            break;
        }
        if len as u64 > MAX_LINE {
            let cause = format!("line {} is longer than 16 MiB", lines_before + 1);
            return Err(failure(io::Error::other(cause)));
        }
        if report.has_too_many_errors() {
            let cause = format!("there are too many errors before line {}", lines_before + 1);
            return Err(failure(io::Error::other(cause)));
        }
        let source = Source { name: STANDARD_INPUT, text: line.trim_ascii_end(), lines_before };
        handle(source, out, report)?;
    }
    Ok(())
}
