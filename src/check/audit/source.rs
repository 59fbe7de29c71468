//! What ties an ELF file to its source: its line tables, and the build ID of its detached ones.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use object::elf;

use crate::check::Finding;
use crate::elf::read::ANY_LOONGARCH;
use crate::elf::read::file::File;
use crate::module::SectionFlags;
use crate::sim::Image;
use crate::sim::lines::{self, Lines};

/// A compressed section may grow so many times.
const MAX_EXPANSION: usize = 64;

pub(super) fn build_id(bytes: &[u8]) -> Option<Vec<u8>> {
    /// The sizes of the owner's name and of the ID, the type, and the name.
    const HEADER: usize = 16;
    let note = contents(&File::parse(bytes, ANY_LOONGARCH).ok()?, ".note.gnu.build-id")?;
    note.get(HEADER..).filter(|id| (2..=64).contains(&id.len())).map(Vec::from)
}

/// Gives each finding its line by the DWARF in `bytes`, which is the audited file or its debug file.
pub(super) fn add_lines(findings: &mut [Finding], bytes: &[u8]) -> Option<()> {
    if findings.is_empty() {
        return None;
    }
    let file = File::parse(bytes, ANY_LOONGARCH).ok()?;
    let table = contents(&file, lines::TABLE)?;
    let mut lines = Lines::default();
    let mut image = None;
    if file.is_linked() {
        let names = lines::NAMES.map(|name| {
            core::cell::LazyCell::new(move || contents(&file, name).unwrap_or_default())
        });
        lines.add_table(&table, |section, offset| {
            let name = names[section]
                .get(offset..)
                .unwrap_or_default()
                .split(|&byte| byte == 0)
                .next()
                .unwrap_or_default();
            String::from_utf8_lossy(&name[..name.len().min(lines::MAX_NAME)]).into()
        });
    } else {
        let module = lines::module_with_lines(&file).ok()?;
        lines = Lines::of_object(&module, image.insert(Image::from_module(&module).ok()?));
    }
    for Finding { address, site, .. } in findings {
        let site = site.as_mut()?;
        let address = match &image {
            Some(image) => image.address_in(site.section_number, (*address)?),
            None => *address,
        };
        if let Some((path, line)) = address.and_then(|address| lines.at(address)) {
            site.source = Some((path.into(), line));
        }
    }
    Some(())
}

fn contents<'a>(file: &File<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
    /// The type of compression, and the size and the alignment of what comes out.
    const HEADER: usize = 24;
    let section =
        file.sections().find(|section| section.name().is_ok_and(|it| it == name.as_bytes()))?;
    let bytes = section.contents().ok()?;
    if !section.flags().has(SectionFlags::COMPRESSED) {
        return Some(bytes.into());
    }
    if !bytes.starts_with(&elf::ELFCOMPRESS_ZLIB.0.to_le_bytes()) {
        return None;
    }
    let stream = bytes.get(HEADER..)?;
    decompress_to_vec_zlib_with_limit(stream, MAX_EXPANSION * bytes.len()).ok().map(Cow::from)
}
