//! Metadata: what is attached to instructions and globals, and the named lists.
//!
//! Nodes are defined at the end of the text. So those that matter are noted where they are named, and
//! `module/` reads them after the outline, or after the body.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::diagnostics::Diagnostics;
use super::lexer::{TokenKind, decimal};
use super::tokens::{Mark, Tokens};
use super::treatment::{self, Attachment, Treatment};
use crate::error::{Result, error};
use crate::ir::Global;
use crate::ir::debug::LocationId;

/// A node, by its number or written out where it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Numbered(u32),
    Inline(Mark),
}

/// A node, and where the text names it.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) node: Node,
    mention: Mark,
}

impl Reference {
    /// The node that is next.
    pub(super) fn next_in(tokens: &Tokens<'_>) -> Self {
        let mention = tokens.mark();
        let number = decimal(tokens.peek().text).and_then(|number| u32::try_from(number).ok());
        Self { node: number.map_or(Node::Inline(mention), Node::Numbered), mention }
    }
}

/// What metadata is attached to.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Instruction,
    Definition(Global),
    /// A variable, or a function that another object defines.
    Other,
}

/// A node whose words go before the entry of a function.
pub(super) struct FunctionPrefix {
    pub(super) function: Global,
    pub(super) attachment: Attachment,
    pub(super) node: Reference,
}

/// An instruction that reads or writes the register that a node names.
pub(super) struct RegisterUse {
    pub(super) inst: usize,
    pub(super) node: Reference,
}

/// An entry of a function's `ranges` that has yet to get its numbers.
pub(super) struct RangeUse {
    pub(super) index: usize,
    pub(super) source: RangeSource,
}

#[derive(Clone, Copy)]
pub(super) enum RangeSource {
    /// `(i8 0, 2)`
    Attribute(Mark),
    /// `!{i8 0, i8 2}`
    Node(Reference),
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// Each node's number and place. They are in order of number once the text has been read.
    definitions: Cow<'a, [(u32, Mark)]>,
    /// The version of DWARF that the module's flags ask for.
    pub(super) dwarf_version: Option<u16>,
    /// The members of `!llvm.module.flags`.
    pub(super) flags: Vec<Reference>,
    pub(super) prefixes: Vec<FunctionPrefix>,
    pub(super) registers: Vec<RegisterUse>,
    pub(super) ranges: Vec<RangeUse>,
    /// The `!tbaa` nodes of a specification.
    pub(super) type_tags: Vec<Reference>,
    type_tag_indices: HashMap<Node, usize>,
    /// By location: its `DILocation`, or the `DISubprogram` whose opening brace it is.
    pub(super) locations: Vec<Reference>,
    location_ids: HashMap<Node, LocationId>,
}

impl Metadata<'_> {
    /// The same nodes, with no uses.
    pub(super) fn fork(&self) -> Metadata<'_> {
        let definitions = Cow::Borrowed(&*self.definitions);
        Metadata { definitions, dwarf_version: self.dwarf_version, ..Metadata::default() }
    }

    /// Forgets what one body has noted, since each numbers its own locations.
    pub(super) fn forget_uses(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function may have raised.
        self.location_ids.clear();
        self.location_ids.shrink_to(2 * self.locations.len());
        self.locations.clear();
        self.registers.clear();
        self.ranges.clear();
    }

    /// `!name !node`. Returns the place in the user's source, if that is what it gives to code.
    pub(super) fn read_attachment<'a>(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics,
        holder: Holder,
    ) -> Result<Option<LocationId>> {
        let name = tokens.expect_kind(TokenKind::Metadata, "metadata")?;
        let mut location = None;
        match (treatment::attachment(name.text), holder) {
            (
                Some(Treatment::Honoured(Attachment::Location)),
                Holder::Instruction | Holder::Definition(_),
            ) => {
                location = Some(self.location_id(Reference::next_in(tokens)));
            }
            (Some(Treatment::Honoured(attachment)), Holder::Definition(function)) => {
                self.prefixes.push(FunctionPrefix {
                    function,
                    attachment,
                    node: Reference::next_in(tokens),
                });
            }
            (Some(Treatment::Honoured(_) | Treatment::Ignored), _) => {}
            (Some(Treatment::Refused(what)), _) => {
                diagnostics.refuse_to_compile(tokens.unsupported(name, what), name)?
            }
            (None, _) => diagnostics.warn_of_unknown(tokens, "metadata", name),
        }
        skip_node(tokens)?;
        Ok(location)
    }

    pub(super) fn location_id(&mut self, reference: Reference) -> LocationId {
        *self.location_ids.entry(reference.node).or_insert_with(|| {
            self.locations.push(reference);
            LocationId::new(self.locations.len() - 1)
        })
    }

    pub(super) fn type_tag_index(&mut self, reference: Reference) -> usize {
        *self.type_tag_indices.entry(reference.node).or_insert_with(|| {
            self.type_tags.push(reference);
            self.type_tags.len() - 1
        })
    }

    /// The node that is next in `name` says which register an instruction is about.
    pub(super) fn note_register(&mut self, inst: usize, name: &Tokens<'_>) {
        self.registers.push(RegisterUse { inst, node: Reference::next_in(name) });
    }

    /// `!0 = …` or `!name = !{…}`
    pub(super) fn read_definition<'a>(
        &mut self,
        tokens: &mut Tokens<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let own = Reference::next_in(tokens);
        let name = tokens.advance();
        tokens.expect(b'=')?;
        tokens.eat_word("distinct");
        if let Node::Numbered(number) = own.node {
            self.definitions.to_mut().push((number, tokens.mark()));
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

    /// Comes after the last definition, and before any node is read.
    pub(super) fn close(&mut self) {
        self.definitions.to_mut().sort_unstable_by_key(|&(number, _)| number);
    }

    /// The tokens from a node itself on. `text` is any tokens of the same text.
    pub(super) fn read<'a>(&self, reference: Reference, text: &Tokens<'a>) -> Result<Tokens<'a>> {
        let number = match reference.node {
            Node::Inline(mark) => return Ok(text.at(mark)),
            Node::Numbered(number) => number,
        };
        match self.definitions.binary_search_by_key(&number, |&(number, _)| number) {
            Ok(index) => Ok(text.at(self.definitions[index].1)),
            Err(_) => {
                let name = text.at(reference.mention).peek();
                Err(error!(InvalidIr, "`!{number}` is not defined")
                    .at(name.span())
                    .on_line(name.line))
            }
        }
    }

    /// The tokens from the first member of a tuple on.
    pub(super) fn members_of<'a>(&self, tuple: Reference, text: &Tokens<'a>) -> Result<Tokens<'a>> {
        let mut tokens = self.read(tuple, text)?;
        tokens.advance();
        tokens.expect(b'{')?;
        Ok(tokens)
    }
}

/// `!{!0, !1}`
fn read_list(tokens: &mut Tokens<'_>) -> Result<Vec<Reference>> {
    tokens.expect_kind(TokenKind::Metadata, "a list of metadata")?;
    tokens.expect(b'{')?;
    let mut members = Vec::new();
    let mut has_more = !tokens.eat(b'}');
    while has_more {
        members.push(Reference::next_in(tokens));
        skip_node(tokens)?;
        has_more = tokens.list_goes_on(b'}')?;
    }
    Ok(members)
}

/// Skips `!0`, `!"text"`, `!{…}` or `!DILocation(…)`.
pub(super) fn skip_node(tokens: &mut Tokens<'_>) -> Result<()> {
    let node = tokens.expect_kind(TokenKind::Metadata, "metadata")?;
    let bracket = if node.text.is_empty() { b'{' } else { b'(' };
    if tokens.is_at(bracket) {
        tokens.skip_brackets()?;
    }
    Ok(())
}
