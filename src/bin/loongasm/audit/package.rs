//! The audit of each file on disk, and of all that is inside it.

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::ProgressBar;
use loongasm::check::{self, Audit, Finding, Options};

use super::inputs::{Input, START};
use super::unpack::{self, Found};
use crate::files;
use crate::findings::printable;
use crate::report::Failure;

/// One file on disk. Unless it is a container, it holds just itself.
pub struct Package {
    pub name: String,
    /// See [`Input::relative`].
    pub relative: String,
    pub files: Vec<File>,
    /// How many files inside it are links, or hold no code.
    pub skipped: usize,
}

/// An ELF file or an archive of them, or what may be one.
pub struct File {
    pub name: String,
    /// The audit of the file, or of each member of an archive that has code or may have some.
    pub audits: Vec<Audit>,
    /// Why it could not be opened.
    pub error: Option<String>,
}

impl File {
    /// `lib.a(member.o)` for a member of an archive.
    pub fn name_of(&self, audit: &Audit) -> String {
        audit.member().map_or_else(|| self.name.clone(), |part| format!("{}({part})", self.name))
    }

    pub fn failures(&self) -> usize {
        self.error.iter().count()
            + self.audits.iter().filter(|audit| audit.findings().is_err()).count()
    }

    /// Whether it, or any member of it, could be read.
    pub fn is_audited(&self) -> bool {
        self.failures() == 0 || self.audits.iter().any(|audit| audit.findings().is_ok())
    }

    fn unreadable(name: &str, cause: impl std::fmt::Display) -> Self {
        Self {
            name: name.into(),
            audits: Vec::new(),
            error: Some(format!("cannot read {}: {cause}", printable(name))),
        }
    }
}

/// A finding, and where it is.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub package: &'a Package,
    pub file: &'a File,
    pub audit: &'a Audit,
    pub finding: &'a Finding,
}

impl Site<'_> {
    pub fn file_name(&self) -> String {
        self.file.name_of(self.audit)
    }
}

impl Package {
    pub fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let audits =
            self.files.iter().flat_map(|file| file.audits.iter().map(move |audit| (file, audit)));
        audits.flat_map(move |(file, audit)| {
            // A file that could not be read has none, and is reported apart.
            audit.findings().unwrap_or_default().iter().map(move |finding| Site {
                package: self,
                file,
                audit,
                finding,
            })
        })
    }
}

pub struct Auditor<'a> {
    pub options: Options,
    pub debug_folders: &'a [PathBuf],
}

impl Auditor<'_> {
    /// The packages are in the order of `inputs`, however many threads there are.
    pub fn audit_all(&self, inputs: &[Input], threads: usize, bar: &ProgressBar) -> Vec<Package> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let taken = indices.map_while(|index| Some((index, inputs.get(index)?)));
            Vec::from_iter(taken.map(|(index, input)| {
                bar.set_message(printable(&input.relative));
                let package = self.audit(input);
                bar.inc(1);
                (index, package)
            }))
        };
        let mut done = thread::scope(|scope| {
            let helpers = Vec::from_iter((1..threads.min(inputs.len())).map(|_| scope.spawn(work)));
            let mut done = work();
            done.extend(
                helpers
                    .into_iter()
                    .flat_map(|helper| helper.join().expect("an audit does not panic")),
            );
            done
        });
        done.sort_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, package)| package).collect()
    }

    fn audit(&self, input: &Input) -> Package {
        let name = if files::is_standard(&input.path) {
            files::STANDARD_INPUT.into()
        } else {
            input.path.display().to_string()
        };
        let mut package =
            Package { name, relative: input.relative.clone(), files: Vec::new(), skipped: 0 };
        if let Err(cause) = self.fill(&mut package, &input.path) {
            package.files.push(File::unreadable(&package.name, cause));
        }
        package
    }

    fn fill(&self, package: &mut Package, path: &Path) -> io::Result<()> {
        // A package on disk is read piece by piece. A pipe has no size to bound its expansion by, so it is read whole.
        if !files::is_standard(path) && path.is_file() {
            let mut file = fs::File::open(path)?;
            let mut start = Vec::new();
            (&mut file).take(START).read_to_end(&mut start)?;
            if unpack::is_container(&start) {
                self.unpack(package, file.metadata()?.len(), &mut Cursor::new(start).chain(file));
                return Ok(());
            }
        }
        let (_, contents) = files::read(path).map_err(|failure| match failure {
            Failure::Io(_, cause) => cause,
            Failure::Reported => unreachable!("reading a file reports nothing"),
        })?;
        if unpack::is_container(&contents) {
            self.unpack(package, contents.len() as u64, &mut &contents[..]);
        } else {
            package.files.push(self.file(&package.name, &contents));
        }
        Ok(())
    }

    fn unpack(&self, package: &mut Package, size: u64, reader: &mut dyn Read) {
        unpack::unpack(&package.name, size, reader, &mut |place, found| match found {
            Found::Code(contents) => package.files.push(self.file(place, contents)),
            Found::Skipped => package.skipped += 1,
            Found::Unreadable(cause) => {
                // Each container around a damaged file finds the same damage.
                let is_known = package.files.last().is_some_and(|last| {
                    last.name.starts_with(place)
                        && last.error.as_ref().is_some_and(|error| error.ends_with(&cause))
                });
                if !is_known {
                    package.files.push(File::unreadable(place, cause));
                }
            }
        });
    }

    fn file(&self, name: &str, contents: &[u8]) -> File {
        let mut audits = check::audit(contents, self.options);
        for audit in
            audits.iter_mut().filter(|audit| audit.findings().is_ok_and(|found| !found.is_empty()))
        {
            if let Some(debug_file) = audit.build_id().and_then(|id| self.debug_file(id)) {
                audit.add_source_lines(&debug_file);
            }
        }
        File { name: name.into(), audits, error: None }
    }

    /// The detached debug information for a build ID. Debian, Fedora and GDB all have it at
    /// `.build-id/ab/cdef.debug`.
    fn debug_file(&self, id: &[u8]) -> Option<files::Contents> {
        let digits = String::from_iter(id.iter().map(|byte| format!("{byte:02x}")));
        let (first, rest) = digits.split_at_checked(2)?;
        let folders = self
            .debug_folders
            .iter()
            .flat_map(|folder| [folder.join(".build-id"), folder.join("usr/lib/debug/.build-id")]);
        folders
            .map(|folder| folder.join(first).join(format!("{rest}.debug")))
            .find_map(|path| files::read(&path).ok())
            .map(|(_, contents)| contents)
    }
}
