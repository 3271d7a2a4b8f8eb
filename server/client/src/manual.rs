//! The commands with which a program describes itself.

use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Subcommand;

/// Puts them after a program's own commands.
const LAST: usize = 100;

#[derive(Debug, Subcommand)]
pub enum Manual {
    /// Print a shell's completions
    #[command(display_order = LAST)]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(display_order = LAST)]
    Man {
        /// Write a page for each command into this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

impl Manual {
    pub fn run(self, mut program: clap::Command) -> anyhow::Result<()> {
        match self {
            Self::Completions { shell } => {
                // Written in one piece, since the generator panics at a closed pipe.
                let mut script = Vec::new();
                let name = program.get_name().to_owned();
                clap_complete::generate(shell, &mut program, name, &mut script);
                stdout().write_all(&script)?;
            }
            Self::Man { out: None } => clap_mangen::Man::new(program).render(&mut stdout())?,
            Self::Man { out: Some(folder) } => {
                std::fs::create_dir_all(&folder)?;
                clap_mangen::generate_to(program, folder)?;
            }
        }
        Ok(())
    }
}
