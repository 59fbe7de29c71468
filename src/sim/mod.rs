//! Executes LoongArch instructions.
