//! Modules and functions.

use alloc::vec::Vec;

use super::{Argument, Function, Parser, span_of};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::Kind;
use crate::ir::function::Span;
use crate::text::limits::MAX_DEPTH;

impl Parser<'_> {
    /// What stands in a file or a module, up to and including `close`.
    pub(super) fn items(&mut self, close: Option<&str>) -> Result<()> {
        while !close.map_or(self.cursor.peek().is_none(), |close| self.cursor.eat(close)) {
            match self.cursor.peek() {
                Some(b'#') => self.attribute_alias()?,
                Some(b'!') => self.type_alias()?,
                // The resources of dialects.
                Some(b'{') if self.cursor.is_at("{-#") => self.cursor.skip()?,
                Some(b'"') => self.global()?,
                _ if self.eat_any(["module", "builtin.module"]) => self.nested(Self::module)?,
                _ if self.eat_any(["func.func", "func", "builtin.func"]) => self.function()?,
                _ => return Err(self.cursor.expected("a module or a function")),
            }
        }
        Ok(())
    }

    fn eat_any<const N: usize>(&mut self, words: [&str; N]) -> bool {
        words.iter().any(|word| self.cursor.eat_word(word))
    }

    fn type_alias(&mut self) -> Result<()> {
        let (name, _) = self.cursor.name("!")?;
        self.cursor.expect("=")?;
        self.cursor.eat_word("type");
        self.ty().map(|ty| _ = self.file.type_aliases.insert(name, ty))
    }

    fn module(&mut self) -> Result<()> {
        if self.cursor.is_at("@") {
            self.cursor.symbol()?;
        }
        self.keyword_attributes()?;
        self.cursor.expect("{")?;
        self.items(Some("}"))?;
        self.cursor.skip_location()
    }

    fn keyword_attributes(&mut self) -> Result<Span> {
        if self.cursor.eat_word("attributes") {
            self.optional_attributes()
        } else {
            Ok(Span::default())
        }
    }

    /// An op outside any function. Only a `global_tensor` matters.
    fn global(&mut self) -> Result<()> {
        let index = self.op()?;
        self.finish_names()?;
        let op = &self.file.ops[index as usize];
        if !op.regions.is_empty() {
            return Err(error!(
                Unsupported,
                "modules and functions in the generic form are not supported"
            )
            .at(op.name.range()));
        }
        if let (Kind::GlobalTensor, Some(name)) =
            (op.kind, self.file.string(op.attributes, "sym_name")?)
        {
            self.file.globals.insert(name, op.attributes);
        }
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let is_hidden = !self.cursor.eat_word("public") && self.eat_any(["private", "nested"]);
        let start = self.cursor.at;
        let name = self.cursor.symbol()?;
        let name_span = span_of(start..self.cursor.at);
        let function = self.signature_and_body().map_err(|error| error.in_function(&name))?;
        let is_hidden = is_hidden
            || self
                .file
                .string(function.attributes, "sym_visibility")?
                .is_some_and(|to| to != "public");
        if self.file.by_name.insert(name.clone(), self.file.functions.len()).is_some() {
            return Err(error!(Symbol, "`@{name}` is defined twice").at(name_span.range()));
        }
        self.file.functions.push(Function {
            name,
            name_span,
            is_public: !is_hidden && function.body.is_some(),
            ..function
        });
        Ok(())
    }

    fn signature_and_body(&mut self) -> Result<Function> {
        let mut arguments = Vec::new();
        let mut names = Vec::new();
        self.cursor.expect("(")?;
        self.list(")", |this| {
            let mut span = Span::default();
            if this.cursor.is_at("%") {
                span = names.push_mut(this.block_argument_name()?).1;
            }
            arguments.push(Argument {
                span,
                ty: this.ty()?,
                attributes: this.optional_attributes()?,
            });
            this.cursor.skip_location()
        })?;
        let results = if self.cursor.eat("->") { self.result_types()? } else { Span::default() };
        let attributes = self.keyword_attributes()?;
        let has_body =
            names.len() == arguments.len() && self.cursor.is_at("{") && !self.cursor.is_at("{-#");
        let body = has_body.then(|| self.region(names)).transpose()?;
        self.cursor.skip_location()?;
        let name = Default::default();
        let name_span = Span::default();
        let makers = self.finish_names()?;
        Ok(Function {
            name,
            name_span,
            is_public: false,
            arguments,
            results,
            attributes,
            body,
            makers,
        })
    }

    /// Reads items with commas between them, up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut is_first = true;
        while !(is_first && self.cursor.is_at(close))
            && (core::mem::take(&mut is_first) || self.cursor.eat(","))
        {
            item(self)?;
        }
        self.cursor.expect(close)
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(error!(Limit, "regions nest at most {MAX_DEPTH} deep")
                .at(self.cursor.at..self.cursor.at));
        }
        self.depth += 1;
        read(self).inspect(|_| self.depth -= 1)
    }
}
