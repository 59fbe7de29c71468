//! `loongasm completions`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::files;
use crate::report::Failure;

/// Print a script with which a shell completes this command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm completions bash >~/.local/share/bash-completion/completions/loongasm
  loongasm completions zsh >~/.zfunc/_loongasm
  loongasm completions fish >~/.config/fish/completions/loongasm.fish")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    // Given standard output, clap_complete would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut crate::Arguments::command(),
        "loongasm",
        &mut script,
    );
    files::write(Path::new("-"), &script)
}
