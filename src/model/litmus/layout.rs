//! The locations of a test, and their addresses.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::model::event::{BLOCK, Place};

/// The address of the first location. No small constant is taken for it, and 32 bits hold it.
pub(super) const START: u64 = 0x7a5c_0000;

/// The bytes from one location to the next, and so the most that one can have.
pub(super) const STRIDE: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) bytes: u8,
    pub(super) is_signed: bool,
}

impl Type {
    pub(super) const REGISTER: Self = Self { bytes: 8, is_signed: true };

    pub(super) fn named(name: &str) -> Option<Self> {
        let bytes = match name.trim_start_matches('_').trim_start_matches('u') {
            "char" | "int8_t" => 1,
            "short" | "int16_t" => 2,
            "int" | "int32_t" => 4,
            "long" | "int64_t" | "intptr_t" => 8,
            "int128" | "int128_t" => 16,
            _ => return None,
        };
        Some(Self { bytes, is_signed: !name.trim_start_matches('_').starts_with('u') })
    }

    /// The number that the low bytes of `bits` stand for. An unsigned one of 128 bits wraps around.
    pub(super) fn number(self, bits: u128) -> i128 {
        let unused = 128 - 8 * u32::from(self.bytes);
        if self.is_signed {
            (bits << unused).cast_signed() >> unused
        } else {
            (bits << unused >> unused).cast_signed()
        }
    }

    /// Whether the low bytes of `bits` stand for `number`, which a test may write as signed or as unsigned.
    pub(super) fn stands_for(self, bits: u128, number: i128) -> bool {
        [true, false].into_iter().any(|is_signed| Self { is_signed, ..self }.number(bits) == number)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Location {
    pub(super) name: String,
    /// The type of each element. Without one, the location is as wide as the widest access to it.
    pub(super) ty: Option<Type>,
    /// `None` if it is no array.
    pub(super) elements: Option<u64>,
    /// The bits of the first elements.
    pub(super) initial: Vec<u128>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub(super) locations: Vec<Location>,
}

impl Layout {
    /// The number of a location, which is added if it is new.
    pub(super) fn number(&mut self, name: &str) -> usize {
        self.locations.iter().position(|location| location.name == name).unwrap_or_else(|| {
            let location =
                Location { name: name.into(), ty: None, elements: None, initial: Vec::new() };
            self.locations.push(location);
            self.locations.len() - 1
        })
    }

    pub(super) fn address(number: usize) -> u64 {
        START + STRIDE * number as u64
    }

    /// The location that `address` is in, and how far into it.
    fn find(&self, address: u64) -> Option<(&Location, u64)> {
        let offset = address.checked_sub(START)?;
        Some((self.locations.get(usize::try_from(offset / STRIDE).ok()?)?, offset % STRIDE))
    }

    /// Whether `place` is in a block of some location.
    pub(super) fn contains(&self, place: Place) -> bool {
        self.find(place.address).is_some_and(|(location, offset)| {
            let element = location.ty.map_or(1, |ty| ty.bytes.into());
            offset < (element * location.elements.unwrap_or(1)).next_multiple_of(BLOCK)
        })
    }

    /// What the block of `place` holds at the start.
    pub(super) fn initial(&self, place: Place) -> u128 {
        let Some((location, offset)) = self.find(place.block()) else { return 0 };
        let bytes = location.ty.map_or(8, |ty| ty.bytes);
        let addresses = (0..).step_by(bytes.into());
        let elements =
            addresses.zip(&location.initial).filter(|(at, _)| at / BLOCK == offset / BLOCK);
        elements.fold(0, |block, (address, &bits)| Place { address, bytes }.insert(bits, block))
    }

    /// `x` or `x+4`, if `address` is in a location.
    pub(super) fn name_of(&self, address: u64) -> Option<String> {
        Some(match self.find(address)? {
            (location, 0) => location.name.clone(),
            (location, offset) => format!("{}+{offset}", location.name),
        })
    }
}
