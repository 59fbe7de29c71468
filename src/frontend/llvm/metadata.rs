//! Metadata: what is attached to instructions and globals, the named lists, and the module's flags.
//!
//! Nodes are defined at the end of the text. So the few that matter are noted where they are named, and
//! read once the module is whole.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::constant::Constant;
use super::lexer::{Kind, Lexer, Token};
use super::parser::Parser;
use super::treatment::{self, Attachment, ModuleFlag, Treatment};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::Global;
use crate::ir::module::Body;

/// The text from a node, or from the name of one, on.
#[derive(Clone)]
struct Node<'a> {
    first: Token<'a>,
    rest: Lexer<'a>,
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// The nodes that are tuples and begin with a number, as every one that we read does.
    tuples: HashMap<&'a [u8], Node<'a>>,
    /// The members of `!llvm.module.flags`.
    flags: Vec<Node<'a>>,
    /// The words that go before the entries of functions.
    prefixes: Vec<(Global, Attachment, Node<'a>)>,
}

impl<'a> Parser<'a> {
    fn node_here(&self) -> Node<'a> {
        Node { first: self.token, rest: self.lexer.clone() }
    }

    /// `!name !node`. `function` is the definition that it is attached to, if it is to one.
    pub(super) fn attachment(&mut self, function: Option<Global>) -> Result<()> {
        let name = self.expect_kind(Kind::Metadata, "metadata")?;
        match treatment::attachment(name.text) {
            Some(Treatment::Ignored) => {}
            // On a declaration these only describe what another object defines.
            Some(Treatment::Honoured(attachment)) => {
                let prefix = function.map(|function| (function, attachment, self.node_here()));
                self.metadata.prefixes.extend(prefix);
            }
            Some(Treatment::Refused(what)) => {
                self.refuse_to_compile(self.unsupported(name, what), name)?
            }
            None => self.warn_of_unknown("metadata", name),
        }
        self.skip_metadata()
    }

    /// Skips `!0`, `!{…}` or `!DILocation(…)`.
    fn skip_metadata(&mut self) -> Result<()> {
        let node = self.expect_kind(Kind::Metadata, "metadata")?;
        if self.is_at(if node.text.is_empty() { b'{' } else { b'(' }) {
            self.skip_brackets()?;
        }
        Ok(())
    }

    /// `!0 = …` or `!name = !{…}`
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.eat_word("distinct");
        if !name.text.first().is_some_and(u8::is_ascii_digit) {
            return self.named_metadata(name);
        }
        if self.token.text.is_empty() {
            let mut ahead = self.lexer.clone();
            if ahead.next().kind == Kind::Punct(b'{') && ahead.next().text == b"i32" {
                self.metadata.tuples.insert(name.text, self.node_here());
            }
        }
        self.skip_metadata()
    }

    fn named_metadata(&mut self, name: Token<'a>) -> Result<()> {
        self.expect_kind(Kind::Metadata, "a list of metadata")?;
        self.expect(b'{')?;
        let mut members = Vec::new();
        self.list(b'}', |this| {
            members.push(this.node_here());
            this.skip_metadata()
        })?;
        if members.is_empty() {
            return Ok(());
        }
        match treatment::named_metadata(name.text) {
            Some(Treatment::Honoured(())) => self.metadata.flags.append(&mut members),
            Some(Treatment::Ignored) => {}
            Some(Treatment::Refused(what)) => {
                self.refuse_to_compile(self.unsupported(name, what), name)?
            }
            None => self.warn_of_unknown("metadata", name),
        }
        Ok(())
    }

    /// This leaves the parser anywhere in the text, so nothing may be left to read.
    pub(super) fn apply_metadata(&mut self) -> Result<()> {
        for flag in core::mem::take(&mut self.metadata.flags) {
            self.enter_tuple(flag)?;
            self.module_flag()?;
        }
        let mut prefixes = core::mem::take(&mut self.metadata.prefixes);
        // The sanitizer's words are the ones next to the entry, as in LLVM.
        prefixes.sort_by_key(|&(_, attachment, _)| attachment as u8);
        for (global, attachment, node) in prefixes {
            self.enter_tuple(node)?;
            let words = self.prefix_words(attachment)?;
            if let Body::Function(function) = &mut self.module.data_mut(global).body {
                function.prefix.extend(words);
            }
        }
        Ok(())
    }

    /// Moves to the first member of a tuple that is written in place, or named by its number.
    fn enter_tuple(&mut self, node: Node<'a>) -> Result<()> {
        let name = node.first;
        let tuple = match self.metadata.tuples.get(name.text) {
            Some(tuple) => tuple.clone(),
            None if name.text.is_empty() => node,
            None => {
                let spelling = self.spelling(name);
                return Err(error!(
                    InvalidIr,
                    "`{spelling}` is not a tuple that begins with an `i32`"
                )
                .at(name.span()));
            }
        };
        self.lexer = tuple.rest;
        self.advance();
        self.expect(b'{')
    }

    fn metadata_word(&mut self) -> Result<u32> {
        self.expect_type(Ty::I32)?;
        match self.constant(Ty::I32)? {
            Constant::Bits(bits) => Ok(bits as u32),
            _ => Err(self.expected("a number before this")),
        }
    }

    fn prefix_words(&mut self, attachment: Attachment) -> Result<Vec<u32>> {
        let mut words = alloc::vec![self.metadata_word()?];
        if let Attachment::SanitizerSignature = attachment {
            self.expect(b',')?;
            words.push(self.metadata_word()?);
        }
        self.expect(b'}').map(|()| words)
    }

    /// `i32 BEHAVIOUR, !"name", VALUE`. The behaviour says only how to merge two modules.
    fn module_flag(&mut self) -> Result<()> {
        self.metadata_word()?;
        self.expect(b',')?;
        let name = self.expect_kind(Kind::Metadata, "the name of a flag")?;
        self.expect(b',')?;
        if self.token.kind == Kind::Word {
            // The type of a number.
            self.advance();
        }
        match treatment::module_flag(&name.unescaped(), self.token.text) {
            Some(Treatment::Honoured(ModuleFlag::IsForExecutable)) => {
                self.module.is_for_executable = true
            }
            Some(Treatment::Honoured(ModuleFlag::CallsThroughGot)) => {
                self.module.calls_through_got = true
            }
            Some(Treatment::Ignored) => {}
            // A specification for another ABI would hold its code to the wrong registers.
            Some(Treatment::Refused(what)) if name.text == b"target-abi" => {
                return Err(self.unsupported(self.token, what));
            }
            Some(Treatment::Refused(what)) => {
                self.refuse_to_compile(self.unsupported(name, what), name)?
            }
            None => self.warn_of_unknown("module flag", name),
        }
        Ok(())
    }
}
