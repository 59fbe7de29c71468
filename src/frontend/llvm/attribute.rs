//! Reads attributes. Groups of them are defined after the functions that use them, so those of
//! functions, calls and variables are only collected here, for `contract.rs` to apply at the end.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::treatment::{self, Keyword, Setting, Treatment, ValueAttribute};
use super::types::Ty;
use crate::atomic::Extension;
use crate::error::{Result, error};
use crate::ir::{Global, Param, Type};

/// The attributes of a function, a call or a variable, without those that are ignored.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    /// A bit for each `Keyword`.
    keywords: u8,
    /// Each at most once, with its value. One that has no value has an empty token at its key.
    settings: Vec<(Setting, Token<'a>)>,
    /// The first that is refused, and why.
    pub(super) refused: Option<(Token<'a>, &'static str)>,
}

impl<'a> Attributes<'a> {
    pub(super) fn has(&self, keyword: Keyword) -> bool {
        self.keywords & 1 << keyword as u8 != 0
    }

    pub(super) fn get(&self, setting: Setting) -> Option<Token<'a>> {
        self.settings.iter().find(|(known, _)| *known == setting).map(|&(_, value)| value)
    }

    fn set(&mut self, setting: Setting, value: Token<'a>) {
        self.settings.retain(|(known, _)| *known != setting);
        self.settings.push((setting, value));
    }

    pub(super) fn add(&mut self, later: &Self) {
        self.keywords |= later.keywords;
        later.settings.iter().for_each(|&(setting, value)| self.set(setting, value));
        self.refused = self.refused.or(later.refused);
    }

    pub(super) fn clear(&mut self) {
        self.keywords = 0;
        self.settings.clear();
        self.refused = None;
    }

    fn is_empty(&self) -> bool {
        self.keywords == 0 && self.settings.is_empty() && self.refused.is_none()
    }
}

/// What attributes can belong to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Function(Global),
    Variable(Global),
    /// Holds the caller, and the index of the instruction.
    Call(Global, u32),
    /// A call that becomes no instruction, or several, on which no attribute bears.
    Intrinsic,
}

#[derive(Clone, Copy)]
pub(super) enum Stated<'a> {
    /// `#0`.
    Group(Token<'a>),
    /// Written out where they apply. Holds an index into `Groups::inline`.
    Inline(usize),
}

#[derive(Default)]
pub(super) struct Groups<'a> {
    defined: HashMap<&'a [u8], Attributes<'a>>,
    inline: Vec<Attributes<'a>>,
    /// In the order of the text, so those of one site are adjacent.
    pub(super) uses: Vec<(Site, Stated<'a>)>,
}

impl<'a> Groups<'a> {
    /// Without its group a function might be compiled for the wrong CPU, so that is an error.
    pub(super) fn get(&self, stated: Stated<'a>) -> Result<&Attributes<'a>> {
        match stated {
            Stated::Inline(index) => Ok(&self.inline[index]),
            Stated::Group(name) => self.defined.get(name.text).ok_or_else(|| {
                let number = crate::text::excerpt(name.text);
                error!(InvalidIr, "the attribute group `#{number}` is not defined").at(name.span())
            }),
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads the attributes of a parameter or a result. Its type is for the caller to fill in. With
    /// `byval`, also returns the type of what the caller must copy.
    pub(super) fn value_attributes(&mut self) -> Result<(Param, Option<Ty>)> {
        let mut param = Param::from(Type::PTR);
        let mut copied = None;
        loop {
            if self.token.kind == Kind::String {
                let (key, _) = self.key_and_value()?;
                self.warn_of_unknown("attribute", key);
                continue;
            }
            let Some(treatment) = treatment::value_attribute(self.word()) else {
                return Ok((param, copied));
            };
            let name = self.advance();
            match treatment {
                Treatment::Honoured(ValueAttribute::SignExtend) => {
                    param.extension = Extension::Sign
                }
                Treatment::Honoured(ValueAttribute::ZeroExtend) => {
                    param.extension = Extension::Zero
                }
                Treatment::Honoured(ValueAttribute::Align) => {
                    let has_brackets = self.eat(b'(');
                    param.align_log2 = self.number()?.trailing_zeros().min(24) as u8;
                    if has_brackets {
                        self.expect(b')')?;
                    }
                }
                Treatment::Honoured(ValueAttribute::ByValue) => {
                    self.expect(b'(')?;
                    copied = Some(self.ty()?);
                    param.is_by_value = true;
                    self.expect(b')')?;
                }
                Treatment::Ignored if self.is_at(b'(') => self.skip_brackets()?,
                Treatment::Ignored => {}
                Treatment::Refused(what) => return Err(self.unsupported(name, what)),
            }
        }
    }

    /// Reads the attributes of a function, a call or a variable.
    pub(super) fn attributes(&mut self, site: Site) -> Result<()> {
        let mut inline = Attributes::default();
        loop {
            if self.token.kind == Kind::Hash && !self.token.text.starts_with(b"dbg") {
                let group = Stated::Group(self.advance());
                self.groups.uses.push((site, group));
            } else if !self.attribute(&mut inline)? {
                break;
            }
        }
        if !inline.is_empty() {
            self.groups.uses.push((site, Stated::Inline(self.groups.inline.len())));
            self.groups.inline.push(inline);
        }
        Ok(())
    }

    /// `attributes #0 = { … }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.advance();
        let name = self.expect_kind(Kind::Hash, "a group such as `#0`")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = self.groups.defined.remove(name.text).unwrap_or_default();
        while self.attribute(&mut attributes)? {}
        self.groups.defined.insert(name.text, attributes);
        if self.token.kind == Kind::Word {
            return Err(self.unsupported(self.token, "this attribute is"));
        }
        self.expect(b'}')
    }

    /// Reads one attribute, and tells whether one was next.
    fn attribute(&mut self, attributes: &mut Attributes<'a>) -> Result<bool> {
        if self.token.kind == Kind::String {
            return self.string_attribute(attributes).map(|()| true);
        }
        let Some(treatment) = treatment::keyword_attribute(self.word()) else { return Ok(false) };
        let name = self.advance();
        match treatment {
            Treatment::Honoured(keyword) => attributes.keywords |= 1 << keyword as u8,
            Treatment::Ignored => {}
            Treatment::Refused(what) => _ = attributes.refused.get_or_insert((name, what)),
        }
        if self.is_at(b'(') {
            self.skip_brackets()?;
        } else if self.eat(b'=') {
            self.number()?;
        }
        Ok(true)
    }

    fn string_attribute(&mut self, attributes: &mut Attributes<'a>) -> Result<()> {
        let (key, value) = self.key_and_value()?;
        match treatment::string_attribute(&key.unescaped(), &value.unescaped()) {
            Some(Treatment::Honoured(setting)) => attributes.set(setting, bounded(setting, value)?),
            Some(Treatment::Ignored) => {}
            Some(Treatment::Refused(what)) => _ = attributes.refused.get_or_insert((key, what)),
            None => self.warn_of_unknown("attribute", key),
        }
        Ok(())
    }

    /// `"key"="value"`, or `"key"` with an empty value.
    fn key_and_value(&mut self) -> Result<(Token<'a>, Token<'a>)> {
        let key = self.advance();
        if self.eat(b'=') {
            return Ok((key, self.expect_kind(Kind::String, "a string")?));
        }
        Ok((key, Token { text: &[], ..key }))
    }
}

/// Every user of a group gets a copy of its values, so a long one could fill the memory.
fn bounded(setting: Setting, value: Token<'_>) -> Result<Token<'_>> {
    const MAX_VALUE: usize = 1024;
    match setting {
        _ if value.text.len() <= MAX_VALUE => Ok(value),
        Setting::DontCallError | Setting::DontCallWarn => {
            Ok(Token { text: &value.text[..MAX_VALUE], ..value })
        }
        _ => Err(error!(Limit, "this value is longer than {MAX_VALUE} bytes").at(value.span())),
    }
}
