//! ELF32 and ELF64 have the same parts, with fields of other sizes.

/// A part of a file, in the form that the file's class gives it.
#[derive(Clone, Copy)]
pub(super) enum Class<Narrow, Wide> {
    Elf32(Narrow),
    Elf64(Wide),
}

/// Evaluates one expression for either class.
macro_rules! either {
    ($class:expr, $part:pat => $value:expr) => {
        match $class {
            Class::Elf32($part) => $value,
            Class::Elf64($part) => $value,
        }
    };
}

/// Like `either!`, for a result that has a class too.
macro_rules! in_class {
    ($class:expr, $part:pat => $value:expr) => {
        match $class {
            Class::Elf32($part) => Class::Elf32($value),
            Class::Elf64($part) => Class::Elf64($value),
        }
    };
}

impl<T, Narrow: Iterator<Item = T>, Wide: Iterator<Item = T>> Iterator for Class<Narrow, Wide> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        either!(self, items => items.next())
    }
}

/// An address, an offset or a size of either class.
pub(super) fn wide(number: impl Into<u64>) -> u64 {
    number.into()
}

pub(super) use {either, in_class};
