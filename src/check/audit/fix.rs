//! Gives each plain AM* instruction of a binary its `_db`, with which an LA664 loses no update.

use alloc::vec::Vec;

use super::{Audit, audit};
use crate::check::finding::Rule;
use crate::check::{Finding, Options};
use crate::elf::read::{self, Member};
use crate::error::{Result, error};

/// Linux ends a signed module with this.
const SIGNATURE: &[u8] = b"~Module signature appended~\n";

/// What [`fix`] has made of a file.
#[derive(Clone, Debug)]
#[must_use]
pub struct Fix {
    bytes: Vec<u8>,
    changed: usize,
    left: Vec<Audit>,
}

/// Changes the plain AM* instructions of an ELF file or an archive, and no other byte.
///
/// ```
/// use loongasm::check::{Options, audit, fix};
/// use loongasm::syntax::{self, Syntax};
///
/// let file = Syntax::Gnu.assemble("count.s", b".type count, @function; count: amadd.w $zero, $a1, $a0; ret", &syntax::Options::new())?;
/// let fixed = fix(file.object()).unwrap();
/// assert_eq!((fixed.changed(), fixed.left().len()), (1, 0));
/// assert!(audit(fixed.bytes(), Options::new())[0].findings().unwrap().is_empty());
/// # Ok::<(), Vec<loongasm::Error>>(())
/// ```
pub fn fix(file: &[u8]) -> Result<Fix> {
    if is_signed(file)? {
        return Err(error!(
            Unsupported,
            "this is a signed module, and a change would break its signature"
        )
        .with_help("fix it before it is signed, or strip the signature and sign it again"));
    }
    if !read::is_elf(file) && !read::is_archive(file) {
        return Err(error!(Unsupported, "this is not an ELF file or an archive")
            .with_help("unpack it first"));
    }
    let mut fix = Fix { bytes: file.into(), changed: 0, left: Vec::new() };
    let mut options = Options::new();
    options.lists_strays = true;
    for mut audit in audit(file, options) {
        match &mut audit.findings {
            Err(error) if audit.member.is_none() => return Err(error.clone()),
            Err(_) => {}
            Ok(findings) => findings.retain(|finding| {
                finding.rule == Rule::ERRATUM && !fix.patch(audit.start, finding)
            }),
        }
        if !audit.findings().is_ok_and(<[Finding]>::is_empty) {
            fix.left.push(audit);
        }
    }
    Ok(fix)
}

fn is_signed(file: &[u8]) -> Result<bool> {
    if !read::is_archive(file) {
        return Ok(file.ends_with(SIGNATURE));
    }
    let is_signed =
        |member: Member<'_>| member.object.is_ok_and(|object| object.file.ends_with(SIGNATURE));
    Ok(read::members(file, read::ANY_LOONGARCH)?.flatten().any(is_signed))
}

impl Fix {
    /// Returns whether it has. `start` is where the finding's file is among the bytes.
    fn patch(&mut self, start: usize, finding: &Finding) -> bool {
        if !finding.is_surely_code() {
            return false;
        }
        let fixed = finding.inst.and_then(|inst| inst.with_barrier());
        let Some((inst, offset)) = fixed.zip(finding.file_offset()) else { return false };
        self.bytes[start + offset as usize..][..4].copy_from_slice(&inst.word().to_le_bytes());
        self.changed += 1;
        true
    }

    /// The new file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many instructions have changed.
    pub fn changed(&self) -> usize {
        self.changed
    }

    /// The members that could not be read, and the plain AM* words that are as they were: those that may
    /// be data, or have operands that the manual forbids.
    pub fn left(&self) -> &[Audit] {
        &self.left
    }
}
