//! Which module imports from which, by `use` or by a path in its code.

use std::collections::{BTreeMap, BTreeSet};

use syn::UseTree;
use syn::visit::{self, Visit};

use super::source::{Crate, ModulePath, expressions_in};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: ModulePath,
    pub to: ModulePath,
}

impl Import {
    pub fn describe(&self, source: &Crate) -> String {
        format!("{} imports {}", source.modules[&self.from].file, source.modules[&self.to].file)
    }
}

/// A name that is re-exported counts as an import of each module that it passes through, and so of
/// the one that defines it.
pub fn of(source: &Crate) -> BTreeSet<Import> {
    let mut resolver = Resolver { scopes: BTreeMap::new() };
    for (path, module) in &source.modules {
        let mut scope = Scope::default();
        for item in &module.items {
            scope.visit_item(item);
        }
        resolver.scopes.insert(path.clone(), scope);
    }
    let mut imports = BTreeSet::new();
    for (from, scope) in &resolver.scopes {
        let mut reached = Vec::new();
        for path in &scope.paths {
            resolver.follow(from, path, &mut reached);
        }
        for path in &scope.globs {
            let is_module = resolver.follow(from, path, &mut reached).is_some();
            let file = &source.modules[from].file;
            assert!(!is_module, "{file}: `{}::*` hides what is imported", path.join("::"));
        }
        imports.extend(reached.into_iter().map(|to| Import { from: from.clone(), to }));
    }
    imports
}

/// A path as it stands in the source, such as `super::regs::Checked`.
type WrittenPath = Vec<String>;

/// The paths that one module has in it.
#[derive(Default)]
struct Scope {
    paths: Vec<WrittenPath>,
    /// What stands before each `::*`.
    globs: Vec<WrittenPath>,
    /// The names that `use` brings in, each with its path.
    used: BTreeMap<String, WrittenPath>,
}

impl Scope {
    fn add_use(&mut self, mut prefix: WrittenPath, tree: &UseTree) {
        let (last, rename) = match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                return self.add_use(prefix, &path.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(prefix.clone(), tree);
                }
                return;
            }
            UseTree::Glob(_) => return self.globs.push(prefix),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let mut path = prefix;
        if last != "self" {
            path.push(last.to_string());
        }
        let name = rename.unwrap_or_else(|| path.last().unwrap().clone());
        // `use error;` exports a macro of this module, and following it would never end.
        if path[0] != name {
            self.used.insert(name, path.clone());
        }
        self.paths.push(path);
    }
}

impl Visit<'_> for Scope {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A name alone is this module's own, or comes from a `use`.
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        for expression in expressions_in(call.tokens.clone()) {
            self.visit_expr(&expression);
        }
    }
}

struct Resolver {
    scopes: BTreeMap<ModulePath, Scope>,
}

impl Resolver {
    /// Follows a path that is written in the module `from`, and adds to `reached` each module that it
    /// takes a name from. If the path names a module of this crate, returns that.
    fn follow(
        &self,
        from: &ModulePath,
        path: &[String],
        reached: &mut Vec<ModulePath>,
    ) -> Option<ModulePath> {
        let mut module = from.clone();
        for name in path {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => module.truncate(module.len() - 1),
                _ if self.scopes.contains_key(&child) => module = child,
                _ => {
                    reached.push(module.clone());
                    // Any other name is an item of this module, or another crate.
                    let origin = self.scopes[&module].used.get(name)?;
                    module = self.follow(&module, origin, reached)?;
                }
            }
        }
        reached.push(module.clone());
        Some(module)
    }
}
