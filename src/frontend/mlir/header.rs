//! The C declarations of a module.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::types::{Dtype, count};
use crate::error::{Result, error};
use crate::ir::Type;

/// A parameter, or a variable.
pub(super) struct Declarator {
    pub(super) passing: Passing,
    /// The type and the shape are unknown for a variable that nothing touches.
    pub(super) dtype: Option<Dtype>,
    pub(super) shape: Option<super::types::Shape>,
    pub(super) name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    Input,
    Resource,
    Output,
    /// An external op yields a resource.
    ResourceOutput,
}

#[derive(Default)]
pub(super) struct Header {
    lines: Vec<String>,
    /// By symbol: its line.
    declared: HashMap<String, usize>,
}

/// Names that C, C++ or their usual headers have a use for.
const RESERVED: &str = "alignas alignof and asm auto bitand bitor bool break case catch char class compl \
    concept const constexpr continue decltype default delete do double else enum errno explicit export extern \
    false float for friend goto if inline int linux long main mutable namespace new noexcept not nullptr \
    operator or private protected public register requires restrict return short signed sizeof static \
    static_assert stderr stdin stdout struct switch template this thread_local throw true try typedef typeid \
    typename typeof union unix unsigned using virtual void volatile while xor";

/// `name` as a C identifier: any other byte becomes `_` and its value in hex. GCC and clang agree on no
/// way to quote a symbol.
pub(super) fn identifier(name: &str) -> String {
    let mut identifier = String::new();
    for (index, byte) in name.bytes().enumerate() {
        if byte == b'_' || byte.is_ascii_alphabetic() || (byte.is_ascii_digit() && index > 0) {
            identifier.push(byte.into());
        } else {
            identifier += &format!("_{byte:02X}");
        }
    }
    identifier
}

/// Whether a parameter may have the name that the source gives it. Macros are mostly in capitals, and we
/// number the other parameters as `arg0` or `out0`.
fn is_usable_for_parameter(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    is_plain(name) && name.starts_with(char::is_lowercase) && stem != "arg" && stem != "out"
}

/// Whether C can use `name` as it is.
fn is_plain(name: &str) -> bool {
    identifier(name) == name
        && !name.ends_with("_t")
        && !RESERVED.split(' ').any(|reserved| reserved == name)
}

impl Header {
    pub(super) fn function(&mut self, symbol: &str, params: &[Declarator]) -> Result<()> {
        let mut taken = HashSet::new();
        let mut numbered_outputs = 0;
        let mut texts = Vec::new();
        for (index, param) in params.iter().enumerate() {
            let name = match &param.name {
                Some(name) if is_usable_for_parameter(name) && taken.insert(name) => name.clone(),
                _ if matches!(param.passing, Passing::Input | Passing::Resource) => {
                    format!("arg{index}")
                }
                _ => {
                    let name = format!("out{numbered_outputs}");
                    numbered_outputs += 1;
                    name
                }
            };
            texts.push(param.text(&name));
        }
        let params = texts.join(", ");
        self.declare(symbol, |name| {
            format!("int32_t {name}({})", if params.is_empty() { "void" } else { &params })
        })
    }

    pub(super) fn variable(
        &mut self,
        symbol: &str,
        dtype: Option<Dtype>,
        shape: Option<&[u64]>,
    ) -> Result<()> {
        let size = match shape {
            Some([]) => String::new(),
            Some(shape) => format!("[{}]", count(shape)),
            None => "[]".into(),
        };
        self.declare(symbol, |name| {
            format!("extern {} {name}{size}", dtype.map_or("char".into(), c_type))
        })
    }

    /// A symbol that C reserves gets another name there, and a label.
    fn declare(&mut self, symbol: &str, declaration: impl Fn(&str) -> String) -> Result<()> {
        if symbol.is_empty() || identifier(symbol) != symbol {
            return Err(error!(
                Symbol,
                "the symbol `{}` is no C identifier",
                symbol.escape_debug()
            ));
        }
        let index = *self.declared.entry_ref(symbol).or_insert(self.lines.len());
        let line = if is_plain(symbol) {
            format!("{};", declaration(symbol))
        } else {
            format!("{} __asm__(\"{symbol}\");", declaration(&format!("tf_{symbol}_")))
        };
        match self.lines.get(index) {
            None => self.lines.push(line),
            Some(earlier) if *earlier == line => {}
            Some(earlier) => {
                return Err(error!(Symbol, "`{symbol}` would be both `{earlier}` and `{line}`"));
            }
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Forgets all but the first declarations.
    pub(super) fn truncate(&mut self, len: usize) {
        if len < self.lines.len() {
            self.lines.truncate(len);
            self.declared.retain(|_, line| *line < len);
        }
    }

    pub(super) fn text(&self) -> String {
        format!(
            "/* Each function returns 0, 3 for InvalidArgument, 11 for OutOfRange, or an external op's status. */\n\
             #include <stdbool.h>\n#include <stdint.h>\n\n\
             #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}\n\n#ifdef __cplusplus\n}}\n#endif\n",
            self.lines.join("\n")
        )
    }
}

impl Declarator {
    fn text(&self, name: &str) -> String {
        let ty = self.dtype.map_or("void".into(), c_type);
        let size = self.shape.as_ref().filter(|shape| !shape.is_empty()).map(|shape| count(shape));
        let qualifier = if self.passing == Passing::Input { "const " } else { "" };
        match (self.passing, size) {
            (Passing::ResourceOutput, _) => format!("{ty} **{name}"),
            (Passing::Input, None) => format!("{ty} {name}"),
            (_, Some(size @ 1..)) if self.dtype.is_some() => {
                format!("{qualifier}{ty} {name}[{size}]")
            }
            _ => format!("{qualifier}{ty} *{name}"),
        }
    }
}

fn c_type(dtype: Dtype) -> String {
    match dtype.ty {
        Type::I1 => "bool".into(),
        Type::F32 => "float".into(),
        Type::F64 => "double".into(),
        ty => format!("{}int{}_t", if dtype.is_signed { "" } else { "u" }, ty.bits()),
    }
}
