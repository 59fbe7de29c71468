//! Reads the part of debug information that says where code comes from: lines, functions and inlined calls.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::error::{Result, error};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::lexer::{Token, TokenKind, decimal};
use crate::frontend::llvm::metadata::{Metadata, Node, Reference};
use crate::frontend::llvm::tokens::Tokens;
use crate::ir::debug::{DebugInfo, File, Location, Subprogram};

/// So many scopes, one within another, are taken for a circle.
const MAX_SCOPES: usize = 1 << 16;

/// How deep inlined calls may nest.
const MAX_INLINING: u32 = 1024;

/// As LLVM does, this drops debug information that is broken, with a warning.
pub(super) fn read(context: &mut Context<'_>) -> Option<Box<DebugInfo>> {
    let version = context.metadata.dwarf_version.unwrap_or(4);
    let mut reader = Reader {
        metadata: &mut context.metadata,
        text: &context.tokens,
        info: DebugInfo { version, ..DebugInfo::default() },
        files: HashMap::new(),
        scopes: HashMap::new(),
        is_wanted: None,
    };
    if let Err(error) = reader.read_locations() {
        context.diagnostics.warn(error.with_help("the object gets no line table"));
        return None;
    }
    (reader.is_wanted == Some(true)).then(|| Box::new(reader.info))
}

struct Reader<'r, 'a> {
    metadata: &'r mut Metadata<'a>,
    text: &'r Tokens<'a>,
    info: DebugInfo,
    files: HashMap<Node, u32>,
    scopes: HashMap<Node, Scope>,
    /// Whether the first unit that has been met asks for lines. Some have locations only for an optimiser's remarks.
    is_wanted: Option<bool>,
}

/// Both are indices into the lists of `DebugInfo`.
#[derive(Clone, Copy)]
struct Scope {
    file: u32,
    subprogram: u32,
}

/// A node such as `!DIFile(filename: "a.c")`.
struct Record<'a> {
    kind: Token<'a>,
    /// Each label, with the first token of its value and that value as a node.
    fields: SmallVec<[(&'a [u8], Token<'a>, Reference); 8]>,
}

impl<'a> Record<'a> {
    fn token(&self, label: &str) -> Option<Token<'a>> {
        self.fields.iter().find(|field| field.0 == label.as_bytes()).map(|field| field.1)
    }

    fn node(&self, label: &str) -> Option<Reference> {
        let field = self.fields.iter().find(|field| field.0 == label.as_bytes());
        field.filter(|field| field.1.kind == TokenKind::Metadata).map(|field| field.2)
    }

    fn required(&self, label: &str) -> Result<Reference> {
        self.node(label).ok_or_else(|| self.fault(format_args!("has no `{label}`")))
    }

    /// Zero if the field is not there.
    fn number(&self, label: &str) -> u32 {
        self.token(label).and_then(|token| u32::try_from(decimal(token.text)?).ok()).unwrap_or(0)
    }

    /// Nothing if the field is not there. DWARF's strings end at a NUL.
    fn text(&self, label: &str) -> Vec<u8> {
        let text = self.token(label).map(|token| token.unescaped()).unwrap_or_default();
        text.iter().copied().take_while(|&byte| byte != 0).collect()
    }

    fn fault(&self, what: impl core::fmt::Display) -> crate::Error {
        error!(InvalidIr, "this node of debug information {what}")
            .at(self.kind.span())
            .on_line(self.kind.line)
    }
}

impl<'a> Reader<'_, 'a> {
    fn record(&self, node: Reference) -> Result<Record<'a>> {
        let mut tokens = self.metadata.read(node, self.text)?;
        let mut record = Record { kind: tokens.advance(), fields: SmallVec::new() };
        if !tokens.eat(b'(') {
            return Err(record.fault("is of the wrong kind"));
        }
        // The brackets are known to be balanced, since the node has been skipped once.
        while !tokens.is_at(b')') && !tokens.is_at_kind(TokenKind::End) {
            let token = tokens.advance();
            if token.kind == TokenKind::Label {
                record.fields.push((token.text, tokens.peek(), Reference::next_in(&tokens)));
            }
            tokens.skip_brackets()?;
        }
        Ok(record)
    }

    /// The list grows as it is read, by the calls that have been inlined.
    fn read_locations(&mut self) -> Result<()> {
        while let Some(&node) = self.metadata.locations.get(self.info.locations.len()) {
            let record = self.record(node)?;
            let is_function = record.kind.text == b"DISubprogram";
            let Scope { file, subprogram } =
                self.scope(if is_function { node } else { record.required("scope")? })?;
            // A function's own place is its opening brace, if that is known.
            let line = match record.number("scopeLine") {
                0 => record.number("line"),
                brace => brace,
            };
            self.info.locations.push(Location {
                file,
                line,
                column: record.number("column"),
                subprogram,
                inlined_at: record.node("inlinedAt").map(|call| self.metadata.location_id(call)),
            });
        }
        let locations = &self.info.locations;
        for (location, &node) in locations.iter().zip(&self.metadata.locations) {
            let mut calls = core::iter::successors(location.inlined_at, |call| {
                locations[call.index()].inlined_at
            });
            if calls.nth(MAX_INLINING as usize).is_some() {
                return Err(self
                    .record(node)?
                    .fault(format_args!("is inlined more than {MAX_INLINING} deep")));
            }
        }
        Ok(())
    }

    /// Climbs from a lexical block to its function.
    fn scope(&mut self, innermost: Reference) -> Result<Scope> {
        let mut blocks = Vec::new();
        let mut node = innermost;
        let mut scope = loop {
            if let Some(&known) = self.scopes.get(&node.node) {
                break known;
            }
            let record = self.record(node)?;
            if record.kind.text == b"DISubprogram" {
                let scope = self.subprogram(&record)?;
                self.scopes.insert(node.node, scope);
                break scope;
            }
            if blocks.len() == MAX_SCOPES {
                return Err(record.fault("is its own scope"));
            }
            blocks.push((node.node, record.node("file")));
            node = record.required("scope")?;
        };
        for (block, file) in blocks.into_iter().rev() {
            if let Some(file) = file {
                scope.file = self.file(file)?;
            }
            self.scopes.insert(block, scope);
        }
        Ok(scope)
    }

    fn subprogram(&mut self, record: &Record<'a>) -> Result<Scope> {
        let unit = record.required("unit")?;
        if self.is_wanted.is_none() {
            self.read_unit(unit)?;
        }
        let file = match record.node("file") {
            Some(file) => self.file(file)?,
            None => self.file(self.record(unit)?.required("file")?)?,
        };
        self.info.subprograms.push(Subprogram {
            name: record.text("name"),
            linkage_name: record.text("linkageName"),
            file,
            line: record.number("line"),
        });
        Ok(Scope { file, subprogram: self.info.subprograms.len() as u32 - 1 })
    }

    /// A module that has been linked from several has more units. All its code goes in the first.
    fn read_unit(&mut self, unit: Reference) -> Result<()> {
        let record = self.record(unit)?;
        let file = self.file(record.required("file")?)?;
        self.info.primary = self.info.files[file as usize].clone();
        self.info.producer = record.text("producer");
        let language = record.text("language");
        let is_named = |&number: &u16| {
            gimli::DwLang(number).static_string().map(str::as_bytes) == Some(&language)
        };
        // The standard's own numbers are all below this.
        self.info.language = (1..0x80).find(is_named);
        self.is_wanted =
            Some(record.token("emissionKind").is_some_and(|kind| kind.text != b"NoDebug"));
        Ok(())
    }

    fn file(&mut self, node: Reference) -> Result<u32> {
        if let Some(&known) = self.files.get(&node.node) {
            return Ok(known);
        }
        let record = self.record(node)?;
        let index = self.info.files.len() as u32;
        self.info
            .files
            .push(File { name: record.text("filename"), folder: record.text("directory") });
        self.files.insert(node.node, index);
        Ok(index)
    }
}
