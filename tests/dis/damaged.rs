//! Truncated and mutated files get an error or a listing, and never a panic.

use loongasm::syntax::Syntax;

use crate::common::Folder;
use crate::files::{archive, object};
use crate::{disassemble, noise, oracle};

#[test]
fn every_truncation_of_an_object_is_refused() {
    let object = object();
    for len in 4..object.len() {
        let (listing, errors) = disassemble(Syntax::Gnu, &object[..len]);
        assert!(listing.is_empty() && errors.concat().contains("truncated"), "{len}: {errors:?}");
    }
}

#[test]
fn a_truncated_archive_keeps_its_whole_members() {
    let first = archive(&[("a.o", &object())]);
    let both = archive(&[("a.o", &object()), ("b.o", &object())]);
    for len in first.len() + 1..both.len() {
        let (listing, errors) = disassemble(Syntax::Gnu, &both[..len]);
        assert_eq!((listing, errors.len()), (crate::listing(&first), 1), "{len}");
    }
}

fn check(file: &[u8]) {
    let (listing, _) = disassemble(Syntax::Gnu, file);
    assert!(listing.len() < 100 * file.len());
    assert!(!listing.contains(|c: char| c.is_control() && c != '\n'));
}

/// Gives each field its extremes, and then changes a few bytes at a time.
fn mutate(file: &[u8]) {
    for at in (0..file.len() - 7).step_by(4) {
        for value in [0, 1 << 63, u64::MAX - 2, u64::MAX] {
            check(&[&file[..at], &value.to_le_bytes(), &file[at + 8..]].concat());
        }
    }
    let mut noise = noise();
    for _ in 0..3000 {
        let mut mutant = file.to_vec();
        for number in noise.by_ref().take(3) {
            mutant[(number >> 8) as usize % file.len()] = number as u8 >> (number % 7);
        }
        check(&mutant);
    }
}

#[test]
fn mutated_objects_and_archives_are_survived() {
    mutate(&object());
    mutate(&archive(&[("a.o", &object()), ("b.o", &object())]));
}

#[test]
#[ignore = "needs the oracles"]
fn mutated_libraries_are_survived() {
    mutate(&oracle::library(&Folder::new(), &["ld.lld", "--emit-relocs"]));
}
