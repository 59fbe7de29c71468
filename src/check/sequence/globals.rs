//! The variables that code reads beside its location. One that looks like a flag may have been set or
//! cleared by the time of the call, so the runs try it each way.

use super::Subject;
use super::garbage::Garbage;
use crate::error::{Result, error};
use crate::ir::Module;
use crate::ir::module::Body;
use crate::isa::{Cpu, Feature};
use crate::sim::Image;

/// A value that the user has given to a variable, or to an indirect function.
pub(super) struct Setting {
    address: u64,
    value: u64,
}

impl Setting {
    /// `place` is `SYMBOL` or `SYMBOL+OFFSET`, and `value` a number or a symbol.
    pub(super) fn new(image: &Image, place: &str, value: &str) -> Result<Self> {
        let symbol = |name: &str| {
            let address = image.resolver(name).or_else(|| image.symbol(name));
            address.ok_or_else(|| {
                error!(Symbol, "the file has no symbol `{}` to set", name.escape_debug())
            })
        };
        let address =
            match place.rsplit_once('+').and_then(|(name, offset)| Some((name, number(offset)?))) {
                Some((name, offset)) => symbol(name)?.wrapping_add(offset),
                None => symbol(place)?,
            };
        Ok(Self { address, value: number(value).map_or_else(|| symbol(value), Ok)? })
    }
}

fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or_else(|| text.parse().ok().map(i64::cast_unsigned)),
    }
}

/// `cpu`, with every feature that only adds instructions.
pub(super) fn with_every_instruction(cpu: Cpu) -> Cpu {
    let adds_instructions =
        |it: &Feature| !matches!(it, Feature::LdSeqSa | Feature::Div32 | Feature::Ual);
    Feature::all_in(u16::MAX).filter(adds_instructions).fold(cpu, Cpu::with)
}

pub(super) struct Globals<'a> {
    image: &'a Image,
    settings: &'a [Setting],
    module: &'a Module,
    /// Whether a load has found a flag that is not zero, since this was last cleared.
    pub(super) has_read_set_flag: bool,
    /// The name of a variable of 8 bytes whose value in this run is a guess.
    pub(super) guessed_doubleword: Option<&'a str>,
}

impl<'a> Globals<'a> {
    pub(super) fn new(subject: &Subject<'a>) -> Self {
        let Subject { image, settings, module, .. } = *subject;
        Self { image, settings, module, has_read_set_flag: false, guessed_doubleword: None }
    }

    pub(super) fn setting_at(&self, address: u64) -> Option<u64> {
        self.settings
            .iter()
            .rfind(|setting| setting.address == address)
            .map(|setting| setting.value)
    }

    /// What a load finds in the run with this seed, if it is of a flag or of something that is set.
    pub(super) fn load(&mut self, address: u64, bytes: usize, seed: u64) -> Option<u128> {
        let ones = u64::MAX >> 64usize.checked_sub(8 * bytes)?;
        let value = self.setting_at(address).or_else(|| {
            let name = self.flag_at(address, bytes, ones)?;
            if bytes == 8 {
                self.guessed_doubleword = Some(name);
            }
            let mut garbage = Garbage::new(seed ^ address);
            // A word of several flags may have any of them.
            let any = if bytes == 1 { 1 } else { garbage.bits() };
            Some([0, 0, 1, any][garbage.uniform_word() as usize % 4])
        })?;
        self.has_read_set_flag |= value & ones != 0;
        Some((value & ones).into())
    }

    /// The variable that holds `address`. A constant with a pointer in it is writable only for the loader.
    pub(super) fn variable_at(&self, address: u64) -> Option<&'a str> {
        let name = self.image.variable_at(address)?;
        let body = self.module.find(name).map(|global| &self.module.data(global).body);
        (!matches!(body, Some(Body::Variable(variable)) if variable.is_constant)).then_some(name)
    }

    /// The name of the variable at `address`, if it is undefined, or can change and starts as 0, 1 or -1.
    pub(super) fn flag_at(&self, address: u64, bytes: usize, ones: u64) -> Option<&'a str> {
        self.image.undefined_at(address).or_else(|| {
            let initial = self.image.read(address, bytes).ok()?;
            if initial <= 1 || initial == ones.into() { self.variable_at(address) } else { None }
        })
    }
}
