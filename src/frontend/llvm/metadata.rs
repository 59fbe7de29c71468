//! Metadata: what is attached to instructions and globals, and the named lists.
//!
//! Nodes are defined at the end of the text. So the few that matter are noted where they are named, and
//! `module/nodes.rs` reads them once the module is whole.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::diagnostics::Diagnostics;
use super::lexer::TokenKind;
use super::tokens::Tokens;
use super::treatment::{self, Attachment, Treatment};
use crate::error::{Result, error};
use crate::ir::Global;

/// A bookmark at a node, or at the name of one.
#[derive(Clone)]
pub(super) struct Node<'a>(Tokens<'a>);

/// A node whose words go before the entry of a function.
pub(super) struct FunctionPrefix<'a> {
    pub(super) function: Global,
    pub(super) attachment: Attachment,
    pub(super) node: Node<'a>,
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// By name: the nodes that are tuples and begin with a number, as every one that we read does.
    tuples: HashMap<&'a [u8], Node<'a>>,
    /// The members of `!llvm.module.flags`.
    pub(super) flags: Vec<Node<'a>>,
    pub(super) prefixes: Vec<FunctionPrefix<'a>>,
}

impl<'a> Metadata<'a> {
    /// `!name !node`. `function` is the definition that it is attached to, if it is to one.
    pub(super) fn read_attachment(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics<'a>,
        function: Option<Global>,
    ) -> Result<()> {
        let name = tokens.expect_kind(TokenKind::Metadata, "metadata")?;
        match treatment::attachment(name.text) {
            Some(Treatment::Ignored) => {}
            Some(Treatment::Honoured(attachment)) => {
                // On a declaration these only describe what another object defines.
                if let Some(function) = function {
                    let node = Node(tokens.clone());
                    self.prefixes.push(FunctionPrefix { function, attachment, node });
                }
            }
            Some(Treatment::Refused(what)) => {
                diagnostics.refuse_to_compile(tokens.unsupported(name, what), name)?
            }
            None => diagnostics.warn_of_unknown(tokens, "metadata", name),
        }
        skip_node(tokens)
    }

    /// `!0 = …` or `!name = !{…}`
    pub(super) fn read_definition(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics<'a>,
    ) -> Result<()> {
        let name = tokens.advance();
        tokens.expect(b'=')?;
        tokens.eat_word("distinct");
        if name.text.first().is_some_and(u8::is_ascii_digit) {
            if is_at_tuple_of_number(tokens) {
                self.tuples.insert(name.text, Node(tokens.clone()));
            }
            return skip_node(tokens);
        }
        let mut members = read_list(tokens)?;
        if members.is_empty() {
            return Ok(());
        }
        match treatment::named_metadata(name.text) {
            Some(Treatment::Honoured(())) => self.flags.append(&mut members),
            Some(Treatment::Ignored) => {}
            Some(Treatment::Refused(what)) => {
                diagnostics.refuse_to_compile(tokens.unsupported(name, what), name)?
            }
            None => diagnostics.warn_of_unknown(tokens, "metadata", name),
        }
        Ok(())
    }

    /// The tokens from the first member of a tuple on. `node` is the tuple itself, or its name.
    pub(super) fn members_of(&self, Node(node): Node<'a>) -> Result<Tokens<'a>> {
        let name = node.peek();
        let mut tokens = match self.tuples.get(name.text) {
            Some(Node(tuple)) => tuple.clone(),
            None if name.text.is_empty() => node,
            None => {
                let spelling = node.spelling(name);
                let error =
                    error!(InvalidIr, "`{spelling}` is not a tuple that begins with an `i32`");
                return Err(error.at(name.span()));
            }
        };
        tokens.advance();
        tokens.expect(b'{')?;
        Ok(tokens)
    }
}

/// Whether `!{i32` is next.
fn is_at_tuple_of_number(tokens: &Tokens<'_>) -> bool {
    if !tokens.peek().text.is_empty() {
        return false;
    }
    let mut ahead = tokens.clone();
    ahead.advance();
    ahead.eat(b'{') && ahead.peek().text == b"i32"
}

/// `!{!0, !1}`
fn read_list<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Node<'a>>> {
    tokens.expect_kind(TokenKind::Metadata, "a list of metadata")?;
    tokens.expect(b'{')?;
    let mut members = Vec::new();
    let mut has_more = !tokens.eat(b'}');
    while has_more {
        members.push(Node(tokens.clone()));
        skip_node(tokens)?;
        has_more = tokens.list_goes_on(b'}')?;
    }
    Ok(members)
}

/// Skips `!0`, `!{…}` or `!DILocation(…)`.
fn skip_node(tokens: &mut Tokens<'_>) -> Result<()> {
    let node = tokens.expect_kind(TokenKind::Metadata, "metadata")?;
    let bracket = if node.text.is_empty() { b'{' } else { b'(' };
    if tokens.is_at(bracket) {
        tokens.skip_brackets()?;
    }
    Ok(())
}
