//! Symbols as people and baselines want them.

/// The name in the source, if `symbol` is one of Rust's or of C++'s. Rust's hash is left out.
pub fn demangled(symbol: &str) -> String {
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return format!("{name:#}");
    }
    // Without this test, a function `f` would be the type `float`.
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|name| name.demangle().ok()).unwrap_or_else(|| symbol.into())
}

/// The name without what a rebuild changes: Rust's hash, and the suffix of a copy that an optimiser has made.
pub fn lasting(symbol: &str) -> String {
    const COPIES: [&str; 7] =
        [".part.", ".isra.", ".constprop.", ".cold", ".llvm.", ".lto_priv.", ".localalias"];
    let end = COPIES.iter().filter_map(|suffix| symbol.find(suffix)).min().unwrap_or(symbol.len());
    let symbol = &symbol[..end];
    rustc_demangle::try_demangle(symbol).map_or_else(|_| symbol.into(), |name| format!("{name:#}"))
}
