//! Finds atomic faults in binaries that come with no specification.
//!
//! `search` tells code from data. `single` then judges each instruction alone, and `sequence` follows
//! the paths from each `ll`. With no specification the intent is unknown, so a finding is an error
//! only if no intent would make the code right.

mod code;
mod flag;
mod log;
mod names;
mod reach;
mod registers;
mod reservation;
mod retry;
mod role;
mod search;
mod sequence;
mod single;
mod torn;
mod walk;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::{Finding, Options};
use crate::Error;
use crate::elf::read::{self, Member, Object};
use crate::isa::Feature;
use code::Code;
use log::Log;
use role::Roles;

/// Audits an ELF file, or each ELF file in an archive. `docs/audit.md` has the rules.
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
        return vec![Audit::of(Object::parse(file, read::LOONGARCH), options, &mut roles)];
    }
    let audit_member = |member| match member {
        Ok(Member { is_other: true, .. }) => None,
        Ok(Member { name, object, .. }) => Some(Audit {
            member: Some(names::text(name)),
            ..Audit::of(object, options, &mut roles)
        }),
        Err(error) => Some(Audit::failed(error)),
    };
    match read::members(file, read::LOONGARCH) {
        Ok(members) => members.filter_map(audit_member).collect(),
        Err(error) => vec![Audit::failed(error)],
    }
}

/// What [`audit`] found in one ELF file.
#[derive(Clone, Debug)]
pub struct Audit {
    member: Option<String>,
    findings: Result<Vec<Finding>, Error>,
    census: single::Census,
}

impl Audit {
    fn of(object: Result<Object<'_>, Error>, options: Options, roles: &mut Roles) -> Self {
        object.map_or_else(Self::failed, |object| {
            let code = Code::new(&object);
            let (reach, mut log) = (search::find_code(&code, roles), Log::default());
            let (census, atomics) = single::judge(&code, &reach, options, &mut log);
            sequence::judge(&code, &reach, &atomics, options, &mut log);
            Self { member: None, findings: Ok(log.finish(&code, &reach)), census }
        })
    }

    fn failed(error: Error) -> Self {
        Self { member: None, findings: Err(error), census: Default::default() }
    }

    /// Its name in the archive, if it is in one.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// One for each rule at each place, in the order of the code; or why the file could not be read.
    pub fn findings(&self) -> Result<&[Finding], &Error> {
        self.findings.as_deref()
    }

    /// How many words were taken for code.
    pub fn instructions(&self) -> usize {
        self.census.instructions
    }

    /// How many of those are AM*, LL or SC instructions.
    pub fn atomics(&self) -> usize {
        self.census.atomics
    }

    /// What a CPU must have to run all of those. A run-time test may guard some.
    pub fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        Feature::all_in(self.census.features)
    }
}
