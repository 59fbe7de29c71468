//! Finds atomic faults in binaries that come with no specification.
//!
//! `search` tells code from data. `single` then judges each instruction alone, and `sequence` follows
//! the paths from each `ll`. With no specification the intent is unknown, so a finding is an error
//! only if no intent would make the code right.
//!
//! What a path knows of its registers comes from the definitions in `semantics`, run on constants in
//! `flag`, on sums in `values`, and on zero or not zero in `nullness`.

mod code;
mod comparison;
mod fix;
mod flag;
mod guards;
mod library;
mod log;
mod names;
mod nullness;
mod reach;
mod registers;
mod reservation;
mod retry;
mod role;
mod search;
mod sequence;
mod single;
mod source;
mod torn;
mod values;
mod walk;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::finding::Rule;
use super::{Finding, Options};
use crate::Error;
use crate::elf::read::{self, Member, Object};
use crate::elf::{container, efi};
use crate::isa::{Cpu, Feature};
use code::Code;
pub use fix::{Fix, fix};
use log::Log;
use role::Roles;

/// The rules that only an audit has.
pub(super) fn rules() -> impl Iterator<Item = Rule> {
    sequence::RULES.into_iter().chain([comparison::UNEXTENDED, library::MAY_LOCK])
}

/// Audits an ELF file or an EFI program, or each ELF file in an archive. `docs/audit.md` has the rules.
///
/// A member that may hold code in another form, such as LLVM bitcode, gets an [`Audit`] with an error.
///
/// ```
/// use loongasm::check::{Options, audit};
/// use loongasm::syntax::{self, Syntax};
///
/// let text = b"count: amadd.w $zero, $a1, $a0; ret";
/// let file = Syntax::Gnu.assemble("count.s", text, &syntax::Options::new())?;
/// let object = &audit(file.object(), Options::new())[0];
/// assert!(object.member().is_none());
/// assert_eq!((object.instructions(), object.atomics(), object.features().count()), (2, 1, 0));
/// assert_eq!(object.findings().unwrap()[0].rule(), "erratum");
/// # Ok::<(), Vec<loongasm::Error>>(())
/// ```
pub fn audit(file: &[u8], options: Options) -> Vec<Audit> {
    let mut roles = Roles::new();
    if !read::is_archive(file) {
        let object = match container::describe(b"", file) {
            _ if let Some(program) = efi::parse(file) => program,
            Some(what) if !read::is_elf(file) => Err(container::unopened(what)),
            _ => Object::parse(file, read::ANY_LOONGARCH),
        };
        return vec![Audit::of(object, options, &mut roles)];
    }
    let audit_member = |member| {
        let Member { name, other, object } = match member {
            Ok(member) => member,
            Err(error) => return Some(Audit::failed(error)),
        };
        let object = match other {
            Some(contents) => Err(container::unopened(container::describe(name, contents)?)),
            None => object,
        };
        let start =
            object.as_ref().map_or(0, |object| object.file.as_ptr().addr() - file.as_ptr().addr());
        Some(Audit {
            member: Some(names::text(name)),
            start,
            ..Audit::of(object, options, &mut roles)
        })
    };
    match read::members(file, read::ANY_LOONGARCH) {
        Ok(members) => members.filter_map(audit_member).collect(),
        Err(error) => vec![Audit::failed(error)],
    }
}

/// Whether an audit of a folder must take this file, since it has code or may have some.
///
/// That goes by the path and by the first 128 KiB of the contents, so `start` need have no more.
///
/// ```
/// use loongasm::check::may_hold_code;
///
/// let xz = b"\xfd7zXZ\0";
/// assert!(may_hold_code("ext4.ko.xz", xz));
/// assert!(!may_hold_code("man1/ls.1.xz", xz));
/// ```
pub fn may_hold_code(path: &str, start: &[u8]) -> bool {
    // An ELF file for no machine at all has bytecode, as Guile's do.
    if read::is_elf(start) && start.get(18..20) == Some(&[0, 0]) {
        return false;
    }
    read::is_elf(start)
        || read::is_archive(start)
        || container::describe(path.as_bytes(), start).is_some()
}

/// Refuses an ELF file whose code is not, or not all, in its executable sections.
fn check_whole(object: Object<'_>) -> Result<Object<'_>, Error> {
    const SLIM_LTO_SYMBOL: &[u8] = b"__gnu_lto_slim\0";
    const APPIMAGE_MAGIC: core::ops::Range<usize> = 8..10;
    let has_gimple = object.sections.iter().any(|section| section.name.starts_with(b".gnu.lto_"));
    let is_slim = || object.file.windows(SLIM_LTO_SYMBOL.len()).any(|at| at == SLIM_LTO_SYMBOL);
    if has_gimple && is_slim() {
        return Err(container::unopened("an object with only GCC's bytecode for LTO"));
    }
    if object.file.get(APPIMAGE_MAGIC) == Some(b"AI") {
        return Err(container::unopened("an AppImage"));
    }
    if !object.is_linked && object.sections.is_empty() {
        return Err(crate::module::corrupt("it is an object without sections"));
    }
    Ok(object)
}

/// What [`audit`] found in one ELF file.
#[derive(Clone, Debug)]
pub struct Audit {
    member: Option<String>,
    findings: Result<Vec<Finding>, Error>,
    census: single::Census,
    build_id: Option<Vec<u8>>,
    /// Where the member starts in its archive.
    start: usize,
}

impl Audit {
    fn of(object: Result<Object<'_>, Error>, options: Options, roles: &mut Roles) -> Self {
        object.and_then(check_whole).map_or_else(Self::failed, |object| {
            let code = Code::new(&object);
            // The LA664 has every instruction.
            let any = if object.is_32_bit { Cpu::LA664.without(Feature::La64) } else { Cpu::LA664 };
            let cpu = options.cpu.unwrap_or(any).changed(options.features);
            roles.choose(cpu);
            let reach = search::find_code(&code, roles);
            let mut log = Log::default();
            let (census, linked) = single::judge(&code, &reach, cpu, options, &mut log);
            sequence::judge(&code, &reach, &linked, options, &mut log);
            library::judge(&code, &reach, &linked, &mut log);
            let mut findings = log.finish(&code, &reach);
            findings.retain(|finding| !options.allows(finding.rule));
            source::add_lines(&mut findings, object.file);
            let build_id = source::build_id(object.file);
            Self { member: None, findings: Ok(findings), census, build_id, start: 0 }
        })
    }

    fn failed(error: Error) -> Self {
        Self {
            member: None,
            findings: Err(error),
            census: Default::default(),
            build_id: None,
            start: 0,
        }
    }

    /// Its name in the archive, if it is in one.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// One for each rule at each place, in the order of the code; or why the file could not be read.
    pub fn findings(&self) -> Result<&[Finding], &Error> {
        self.findings.as_deref()
    }

    /// What its detached debug information is found by.
    pub fn build_id(&self) -> Option<&[u8]> {
        self.build_id.as_deref()
    }

    /// Gives the findings their lines of source from such a debug file, if that has the same build ID.
    pub fn add_source_lines(&mut self, debug_file: &[u8]) {
        if let Ok(findings) = &mut self.findings
            && self.build_id.is_some()
            && source::build_id(debug_file) == self.build_id
        {
            source::add_lines(findings, debug_file);
        }
    }

    /// How many words were taken for code.
    pub fn instructions(&self) -> usize {
        self.census.instructions
    }

    /// How many of the instructions are AM*, LL or SC instructions.
    pub fn atomics(&self) -> usize {
        self.census.atomics
    }

    /// What a CPU must have to run all the instructions. A run-time test may guard some.
    pub fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        Feature::all_in(self.census.features)
    }
}
