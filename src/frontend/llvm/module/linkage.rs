//! What functions and variables alike say to the linker.

use crate::error::Result;
use crate::frontend::llvm::globals::{Globals, section_name, symbol_name};
use crate::frontend::llvm::lexer::TokenKind;
use crate::frontend::llvm::tokens::Tokens;
use crate::ir::Global;
use crate::ir::module::{Linkage, TlsModel};
use crate::module::Binding;
use crate::module::symbol::Visibility;

/// The words before `global`, or before a function's result type.
#[derive(Default)]
pub(super) struct Qualifiers {
    pub(super) linkage: Linkage,
    pub(super) is_external: bool,
    /// The definition is only a copy, for optimisers, of one in another object.
    pub(super) is_available_externally: bool,
    pub(super) is_common: bool,
    pub(super) is_appending: bool,
}

impl Qualifiers {
    pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Self> {
        let mut found = Self::default();
        loop {
            match tokens.word() {
                b"private" | b"internal" => found.linkage.binding = Binding::Local,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" => {
                    found.linkage.binding = Binding::Weak
                }
                b"extern_weak" => {
                    found.linkage.binding = Binding::Weak;
                    found.is_external = true;
                }
                b"external" => found.is_external = true,
                b"available_externally" => found.is_available_externally = true,
                b"common" => found.is_common = true,
                b"dso_local" => found.linkage.is_dso_local = true,
                b"hidden" => found.linkage.visibility = Visibility::Hidden,
                b"protected" => found.linkage.visibility = Visibility::Protected,
                b"appending" => found.is_appending = true,
                b"dllimport" | b"dllexport" => {
                    return Err(tokens.next_unsupported("the storage classes of Windows are"));
                }
                b"dso_preemptable"
                | b"default"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                b"thread_local" => {
                    found.linkage.tls_model = Some(read_tls_model(tokens)?);
                    continue;
                }
                b"addrspace" => return Err(tokens.next_unsupported("address spaces are")),
                _ => return Ok(found),
            }
            tokens.advance();
        }
    }
}

/// `thread_local`, or `thread_local(MODEL)`.
fn read_tls_model(tokens: &mut Tokens<'_>) -> Result<TlsModel> {
    tokens.advance();
    if !tokens.eat(b'(') {
        return Ok(TlsModel::GeneralDynamic);
    }
    let model = match tokens.word() {
        b"localdynamic" => TlsModel::GeneralDynamic,
        b"initialexec" => TlsModel::InitialExec,
        b"localexec" => TlsModel::LocalExec,
        _ => return Err(tokens.expected("`localdynamic`, `initialexec` or `localexec`")),
    };
    tokens.advance();
    tokens.expect(b')')?;
    Ok(model)
}

/// Reads `section`, `align` or `comdat`, and tells whether one was next.
pub(super) fn read_placement(
    tokens: &mut Tokens<'_>,
    globals: &mut Globals<'_>,
    global: Global,
) -> Result<bool> {
    if tokens.eat_word("section") {
        let name = tokens.expect_kind(TokenKind::String, "a section's name")?;
        globals.module_mut().data_mut(global).section = section_name(tokens, name)?;
    } else if tokens.eat_word("align") {
        globals.module_mut().data_mut(global).align = tokens.alignment()?.into();
    } else if tokens.word() == b"comdat" {
        let keyword = tokens.advance();
        let name = if tokens.eat(b'(') {
            let token = tokens.expect_kind(TokenKind::Comdat, "a comdat")?;
            let name = symbol_name(tokens, token)?;
            tokens.expect(b')')?;
            name
        } else {
            globals.module.data(global).name.clone()
        };
        let comdat = globals.mention_comdat(name, keyword);
        globals.module_mut().data_mut(global).comdat = Some(comdat);
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// `$name = comdat any`
pub(super) fn read_comdat(tokens: &mut Tokens<'_>, globals: &mut Globals<'_>) -> Result<()> {
    let name = tokens.advance();
    tokens.expect(b'=')?;
    tokens.expect_word("comdat")?;
    if !tokens.eat_word("any") {
        return Err(tokens.next_unsupported("this kind of comdat is"));
    }
    globals.define_comdat(symbol_name(tokens, name)?);
    Ok(())
}
