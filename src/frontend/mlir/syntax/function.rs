//! Modules and functions.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Argument, Function, Parser, span_of};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::OpKind;
use crate::ir::Span;
use crate::text::limits::MAX_DEPTH;

impl Parser<'_> {
    /// Reads what stands in a module up to and including `close`, or in the file up to its end.
    pub(super) fn items(&mut self, close: Option<&str>) -> Result<()> {
        loop {
            let has_ended = match close {
                Some(close) => self.cursor.eat(close),
                None => self.cursor.peek().is_none(),
            };
            if has_ended {
                return Ok(());
            }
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
    }

    fn eat_any<const N: usize>(&mut self, words: [&str; N]) -> bool {
        words.iter().any(|word| self.cursor.eat_word(word))
    }

    fn type_alias(&mut self) -> Result<()> {
        let (name, _) = self.cursor.name("!")?;
        self.cursor.expect("=")?;
        self.cursor.eat_word("type");
        let ty = self.ty()?;
        self.file.type_aliases.insert(name, ty);
        Ok(())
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
        let name = self.file.string(op.attributes, "sym_name")?;
        if op.kind == OpKind::GlobalTensor
            && let Some(name) = name
        {
            self.file.globals.insert(name, op.attributes);
        }
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let is_marked_private =
            !self.cursor.eat_word("public") && self.eat_any(["private", "nested"]);
        let start = self.cursor.offset();
        let name = self.cursor.symbol()?;
        let name_span = span_of(start..self.cursor.offset());
        let mut function = self
            .signature_and_body(name.clone(), name_span)
            .map_err(|error| error.in_function(&name))?;
        if !is_marked_private {
            let visibility = self.file.string(function.attributes, "sym_visibility")?;
            function.is_public = function.body.is_some()
                && visibility.is_none_or(|visibility| visibility == "public");
        }
        if self.file.function(&name).is_some() {
            return Err(error!(Symbol, "`@{name}` is defined twice").at(name_span.range()));
        }
        self.file.by_name.insert(name, self.file.functions.len());
        self.file.functions.push(function);
        Ok(())
    }

    /// The rest of a function, after its name. It is private until the caller says otherwise.
    fn signature_and_body(&mut self, name: String, name_span: Span) -> Result<Function> {
        let mut arguments = Vec::new();
        let mut names = Vec::new();
        self.cursor.expect("(")?;
        self.list(")", |this| {
            let mut span = Span::default();
            if this.cursor.is_at("%") {
                let name = this.block_argument_name()?;
                span = name.span;
                names.push(name);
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
        let body = if has_body { Some(self.region(names)?) } else { None };
        self.cursor.skip_location()?;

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
        let mut has_more = !self.cursor.is_at(close);
        while has_more {
            item(self)?;
            has_more = self.cursor.eat(",");
        }
        self.cursor.expect(close)
    }

    /// Reads something that may contain its own kind.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(error!(Limit, "regions nest at most {MAX_DEPTH} deep")
                .at(self.cursor.offset()..self.cursor.offset()));
        }
        self.depth += 1;
        let inner = read(self)?;
        self.depth -= 1;
        Ok(inner)
    }
}
