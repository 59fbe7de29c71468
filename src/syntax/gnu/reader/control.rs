//! The table of the directives that decide which text is read.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    If(Test),
    /// A directive such as `.ifndef`, which takes its branch if the test fails.
    Unless(Test),
    ElseIf,
    Else,
    EndIf,
    Macro,
    EndMacro,
    ExitMacro,
    PurgeMacro,
    /// `.altmacro` or `.noaltmacro`
    Alternate(bool),
    Repeat,
    /// `.irp`
    ForEachValue,
    /// `.irpc`
    ForEachCharacter,
    EndRepeat,
    Include,
    IncludeBytes,
    End,
}

/// What a conditional asks of its operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    IsZero,
    IsNegative,
    IsPositive,
    IsDefined,
    IsBlank,
    TextsAreEqual,
    StringsAreEqual,
}

pub(super) static CONTROLS: [(&str, Control); 38] = {
    use Control::*;
    use Test::*;
    [
        (".if", Unless(IsZero)),
        (".ifne", Unless(IsZero)),
        (".ifeq", If(IsZero)),
        (".iflt", If(IsNegative)),
        (".ifge", Unless(IsNegative)),
        (".ifgt", If(IsPositive)),
        (".ifle", Unless(IsPositive)),
        (".ifdef", If(IsDefined)),
        (".ifndef", Unless(IsDefined)),
        (".ifnotdef", Unless(IsDefined)),
        (".ifb", If(IsBlank)),
        (".ifnb", Unless(IsBlank)),
        (".ifc", If(TextsAreEqual)),
        (".ifnc", Unless(TextsAreEqual)),
        (".ifeqs", If(StringsAreEqual)),
        (".ifnes", Unless(StringsAreEqual)),
        (".elseif", ElseIf),
        (".else", Else),
        (".elsec", Else),
        (".endif", EndIf),
        (".endc", EndIf),
        (".macro", Macro),
        (".endm", EndMacro),
        (".exitm", ExitMacro),
        (".mexit", ExitMacro),
        (".altmacro", Alternate(true)),
        (".noaltmacro", Alternate(false)),
        (".purgem", PurgeMacro),
        (".rept", Repeat),
        (".rep", Repeat),
        (".irp", ForEachValue),
        (".irpc", ForEachCharacter),
        (".irep", ForEachValue),
        (".irepc", ForEachCharacter),
        (".endr", EndRepeat),
        (".include", Include),
        (".incbin", IncludeBytes),
        (".end", End),
    ]
};

impl Control {
    /// In either letter case.
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        if !name.starts_with(b".") {
            return None;
        }
        let row = CONTROLS.iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name));
        row.map(|&(_, control)| control)
    }
}
