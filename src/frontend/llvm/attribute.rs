//! Reads attributes. Groups of them are defined after the functions that use them, so those of
//! functions, calls and variables are only collected here, for `module/contract.rs` to apply.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::diagnostics::Diagnostics;
use super::lexer::{Token, TokenKind};
use super::tokens::{Mark, Tokens};
use super::treatment::{self, Keyword, Setting, Treatment, ValueAttribute};
use super::types::{Ty, Types};
use crate::atomic::Extension;
use crate::error::{Result, error};
use crate::ir::{Global, Param, Type};

/// The attributes of a function, a call or a variable, without those that are ignored.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    /// A bit for each `Keyword`.
    keywords: u8,
    /// Each setting at most once, with its value. One that has no value has an empty token at its key.
    settings: Vec<(Setting, Token<'a>)>,
    /// The first attribute that is refused, and why.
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

    /// Where both have a setting, the later one wins.
    fn add(&mut self, later: &Self) {
        self.keywords |= later.keywords;
        later.settings.iter().for_each(|&(setting, value)| self.set(setting, value));
        self.refused = self.refused.or(later.refused);
    }

    fn clear(&mut self) {
        self.keywords = 0;
        self.settings.clear();
        self.refused = None;
    }

    fn is_empty(&self) -> bool {
        self.keywords == 0 && self.settings.is_empty() && self.refused.is_none()
    }

    /// Reads one attribute, and tells whether one was next.
    fn read_one(&mut self, tokens: &mut Tokens<'a>, diagnostics: &mut Diagnostics) -> Result<bool> {
        if tokens.is_at_kind(TokenKind::String) {
            let (key, value) = key_and_value(tokens)?;
            match treatment::string_attribute(&key.unescaped(), &value.unescaped()) {
                Some(Treatment::Honoured(setting)) => self.set(setting, bounded(setting, value)?),
                Some(Treatment::Ignored) => {}
                Some(Treatment::Refused(what)) => self.refuse(key, what),
                None => diagnostics.warn_of_unknown(tokens, "attribute", key),
            }
            return Ok(true);
        }
        let Some(treatment) = treatment::keyword_attribute(tokens.word()) else { return Ok(false) };
        let name = tokens.advance();
        match treatment {
            Treatment::Honoured(keyword) => self.keywords |= 1 << keyword as u8,
            Treatment::Ignored => {}
            Treatment::Refused(what) => self.refuse(name, what),
        }
        if tokens.is_at(b'(') {
            tokens.skip_brackets()?;
        } else if tokens.eat(b'=') {
            tokens.number()?;
        }
        Ok(true)
    }

    fn refuse(&mut self, name: Token<'a>, what: &'static str) {
        self.refused.get_or_insert((name, what));
    }
}

/// What attributes can belong to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Function(Global),
    Variable(Global),
    /// Holds the index of the instruction.
    Call(u32),
    /// A call that becomes no instruction, or several, on which no attribute bears.
    Intrinsic,
}

#[derive(Clone, Copy)]
enum GroupRef<'a> {
    /// `#0`.
    Numbered(Token<'a>),
    /// Attributes that are written out where they apply. Holds an index into `Groups::inline`.
    Inline(usize),
}

/// The groups of attributes, and what each applies to.
#[derive(Default)]
pub(super) struct Groups<'a> {
    numbered: HashMap<&'a [u8], Attributes<'a>>,
    inline: Vec<Attributes<'a>>,
    /// In the order of the text, so the groups of one owner are adjacent.
    uses: Vec<(Owner, GroupRef<'a>)>,
}

impl<'a> Groups<'a> {
    /// The same groups, with no uses.
    pub(super) fn fork(&self) -> Self {
        Self { numbered: self.numbered.clone(), ..Self::default() }
    }

    pub(super) fn forget_uses(&mut self) {
        self.inline.clear();
        self.uses.clear();
    }

    /// Each value that a numbered group has for `setting`, in the order of the text.
    pub(super) fn values_of(&self, setting: Setting) -> Vec<Token<'a>> {
        let mut values = Vec::from_iter(self.numbered.values().filter_map(|it| it.get(setting)));
        values.sort_unstable_by_key(|value| value.start);
        values
    }

    /// Reads the attributes of a function, a call or a variable.
    pub(super) fn read_uses(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics,
        owner: Owner,
    ) -> Result<()> {
        let mut inline = Attributes::default();
        loop {
            // `#dbg_value` and its kin begin the next statement.
            if tokens.is_at_kind(TokenKind::Hash) && !tokens.peek().text.starts_with(b"dbg") {
                self.uses.push((owner, GroupRef::Numbered(tokens.advance())));
            } else if !inline.read_one(tokens, diagnostics)? {
                break;
            }
        }
        if !inline.is_empty() {
            self.uses.push((owner, GroupRef::Inline(self.inline.len())));
            self.inline.push(inline);
        }
        Ok(())
    }

    /// `attributes #0 = { … }`
    pub(super) fn read_definition(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        tokens.advance();
        let name = tokens.expect_kind(TokenKind::Hash, "a group such as `#0`")?;
        tokens.expect(b'=')?;
        tokens.expect(b'{')?;
        let attributes = self.numbered.entry(name.text).or_default();
        while attributes.read_one(tokens, diagnostics)? {}
        if tokens.is_at_kind(TokenKind::Word) {
            return Err(tokens.next_unsupported("this attribute is"));
        }
        tokens.expect(b'}')
    }

    /// Calls `apply` for each owner, in the order of the text, with all of its attributes.
    pub(super) fn for_each_owner(
        &self,
        mut apply: impl FnMut(Owner, &Attributes<'a>) -> Result<()>,
    ) -> Result<()> {
        let mut attributes = Attributes::default();
        for uses in self.uses.chunk_by(|(a, _), (b, _)| a == b) {
            attributes.clear();
            for &(_, group) in uses {
                attributes.add(self.get(group)?);
            }
            let (owner, _) = uses[0];
            apply(owner, &attributes)?;
        }
        Ok(())
    }

    /// Without its group a function might be compiled for the wrong CPU, so that is an error.
    fn get(&self, group: GroupRef<'a>) -> Result<&Attributes<'a>> {
        match group {
            GroupRef::Inline(index) => Ok(&self.inline[index]),
            GroupRef::Numbered(name) => self.numbered.get(name.text).ok_or_else(|| {
                let number = crate::text::excerpt(name.text);
                error!(InvalidIr, "the attribute group `#{number}` is not defined").at(name.span())
            }),
        }
    }
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy)]
pub(super) struct ValueAttributes {
    pub(super) extension: Extension,
    pub(super) align_log2: u8,
    /// With `byval`: the type of what the caller must copy.
    pub(super) copied: Option<Ty>,
    /// With `elementtype`: the type of what an operand of inline assembly points at.
    pub(super) element: Option<Ty>,
    is_unaliased: bool,
    is_to_object: bool,
    /// With `range`: where its brackets are.
    pub(super) range: Option<Mark>,
}

impl ValueAttributes {
    pub(super) fn read<'a>(
        tokens: &mut Tokens<'a>,
        types: &mut Types<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let mut attributes = Self {
            extension: Extension::Any,
            align_log2: 0,
            copied: None,
            element: None,
            is_unaliased: false,
            is_to_object: false,
            range: None,
        };
        loop {
            if tokens.is_at_kind(TokenKind::String) {
                let (key, _) = key_and_value(tokens)?;
                diagnostics.warn_of_unknown(tokens, "attribute", key);
                continue;
            }
            let Some(treatment) = treatment::value_attribute(tokens.word()) else {
                return Ok(attributes);
            };
            let name = tokens.advance();
            match treatment {
                Treatment::Honoured(attribute) => attributes.honour(attribute, tokens, types)?,
                Treatment::Ignored => attributes.note_promise(name.text, tokens)?,
                Treatment::Refused(what) => return Err(tokens.unsupported(name, what)),
            }
        }
    }

    /// Our code relies on no promise, but that which `check` judges may.
    fn note_promise(&mut self, name: &[u8], tokens: &mut Tokens<'_>) -> Result<()> {
        match name {
            b"noalias" => self.is_unaliased = true,
            b"nonnull" | b"dereferenceable" => self.is_to_object = true,
            b"range" => self.range = Some(tokens.mark()),
            _ => {}
        }
        if tokens.is_at(b'(') { tokens.skip_brackets() } else { Ok(()) }
    }

    /// Reads what follows the name of an attribute.
    fn honour<'a>(
        &mut self,
        attribute: ValueAttribute,
        tokens: &mut Tokens<'a>,
        types: &mut Types<'a>,
    ) -> Result<()> {
        match attribute {
            ValueAttribute::SignExtend => self.extension = Extension::Sign,
            ValueAttribute::ZeroExtend => self.extension = Extension::Zero,
            ValueAttribute::Align => {
                let has_brackets = tokens.eat(b'(');
                self.align_log2 = tokens.number()?.trailing_zeros().min(24) as u8;
                if has_brackets {
                    tokens.expect(b')')?;
                }
            }
            ValueAttribute::ByValue => self.copied = Some(bracketed_type(tokens, types)?),
            ValueAttribute::ElementType => self.element = Some(bracketed_type(tokens, types)?),
        }
        Ok(())
    }

    /// A scalar with these attributes.
    pub(super) fn on(self, ty: Type) -> Param {
        let Self { extension, align_log2, copied, is_unaliased, is_to_object, .. } = self;
        Param {
            ty,
            extension,
            align_log2,
            is_by_value: copied.is_some(),
            is_unaliased,
            is_to_object,
            float16: None,
            is_quad: false,
        }
    }
}

/// `(TYPE)`
fn bracketed_type<'a>(tokens: &mut Tokens<'a>, types: &mut Types<'a>) -> Result<Ty> {
    tokens.expect(b'(')?;
    let ty = types.read(tokens)?;
    tokens.expect(b')')?;
    Ok(ty)
}

/// `"key"="value"`, or `"key"` with an empty value.
fn key_and_value<'a>(tokens: &mut Tokens<'a>) -> Result<(Token<'a>, Token<'a>)> {
    let key = tokens.advance();
    if tokens.eat(b'=') {
        return Ok((key, tokens.expect_kind(TokenKind::String, "a string")?));
    }
    Ok((key, Token { text: &[], ..key }))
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
