//! A crate's modules as syntax trees, without its unit tests.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Item, ItemMod, Lit, Meta, Token};

/// The names that lead from the crate's root to a module.
pub type ModulePath = Vec<String>;

/// Gives the text of a file, if there is one.
type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Crate {
    pub modules: BTreeMap<ModulePath, Module>,
}

#[derive(Default)]
pub struct Module {
    /// Where it is written. If `cfg_attr` chooses among several files, this is the last.
    pub file: String,
    /// Every item but its submodules.
    pub items: Vec<Item>,
}

impl Crate {
    /// Follows the `mod` declarations from the file `root`.
    pub fn read(root: &str, files: Files<'_>) -> Self {
        let mut this = Self { modules: BTreeMap::new() };
        this.add_file(&[], root, Path::new(root).parent().unwrap(), files);
        this
    }

    /// `folder` has the files of the module's children.
    fn add_file(&mut self, path: &[String], file: &str, folder: &Path, files: Files<'_>) {
        let text = files(file).unwrap_or_else(|| panic!("{file} is missing"));
        let tree = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        self.add_items(path, file, tree.items, folder, files);
    }

    fn add_items(
        &mut self,
        path: &[String],
        file: &str,
        items: Vec<Item>,
        folder: &Path,
        files: Files<'_>,
    ) {
        let mut own_items = Vec::new();
        for item in items {
            match item {
                Item::Mod(child) if child.attrs.iter().any(is_for_tests) => {}
                Item::Mod(child) => self.add_child(path, file, child, folder, files),
                item => own_items.push(item),
            }
        }
        let module = self.modules.entry(path.to_vec()).or_default();
        module.file = file.into();
        module.items.extend(own_items);
    }

    fn add_child(
        &mut self,
        parent: &[String],
        parent_file: &str,
        child: ItemMod,
        parent_folder: &Path,
        files: Files<'_>,
    ) {
        let name = child.ident.to_string();
        let folder = parent_folder.join(&name);
        let path = [parent, &[name]].concat();
        if let Some((_, items)) = child.content {
            return self.add_items(&path, parent_file, items, &folder, files);
        }
        let named_files = child.attrs.iter().flat_map(|attribute| files_named_by(&attribute.meta));
        let mut candidates =
            Vec::from_iter(named_files.map(|file| Path::new(parent_file).with_file_name(file)));
        if candidates.is_empty() {
            let flat = folder.with_extension("rs");
            let is_flat = files(flat.to_str().unwrap()).is_some();
            candidates.push(if is_flat { flat } else { folder.join("mod.rs") });
        }
        for file in candidates {
            let children = if file.ends_with("mod.rs") { file.parent().unwrap() } else { &folder };
            self.add_file(&path, file.to_str().unwrap(), children, files);
        }
    }
}

/// Whether it is `#[cfg(test)]`, perhaps with further conditions.
fn is_for_tests(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let condition = list.tokens.to_string();
    list.path.is_ident("cfg") && condition.split(['(', ')', ',', ' ']).any(|word| word == "test")
}

/// The file of `path = "…"`, which may be inside a `cfg_attr`.
fn files_named_by(attribute: &Meta) -> Vec<String> {
    match attribute {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(file), .. }) => vec![file.value()],
            _ => Vec::new(),
        },
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            parts.unwrap().iter().flat_map(files_named_by).collect()
        }
        _ => Vec::new(),
    }
}

/// The expressions and paths among the tokens of a macro, which `syn` leaves unparsed.
pub fn expressions_in(tokens: TokenStream) -> Vec<Expr> {
    let mut found = Vec::new();
    let collect = |input: ParseStream<'_>| {
        while !input.is_empty() {
            if input.fork().parse::<Expr>().is_ok() {
                found.push(input.parse()?);
            } else if input.fork().parse::<syn::ExprPath>().is_ok() {
                found.push(Expr::Path(input.parse()?));
            } else if let TokenTree::Group(group) = input.parse()? {
                found.extend(expressions_in(group.stream()));
            }
        }
        Ok(())
    };
    // Each parse has been tried first. `syn` can still object to tokens that an expression leaves over
    // inside its brackets, but only once everything has been collected.
    let _ = collect.parse2(tokens);
    found
}
