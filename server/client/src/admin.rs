//! The commands that administer a running server.

use std::io::{Write, stdout};

use clap::{Args, Subcommand};
use testledger_api::{CreatedToken, LaneChange, NewToken, Page, RunDeletion, TokenItem, TokenScope};
use testledger_model::{Lane, ProjectSlug};

use crate::connection::ServerOptions;

#[derive(Debug, Subcommand)]
pub enum Admin {
    /// Create, list and revoke access tokens
    #[command(subcommand)]
    Token(Token),
    /// Delete a report, a run or a project for good
    #[command(subcommand)]
    Delete(Delete),
    /// Move a mislabelled report to another lane
    Move {
        /// The report's id, from its receipt or the Uploads page
        report: i64,
        /// The lane it belongs to, as KEY=VALUE,KEY=VALUE or `default`
        lane: Lane,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(Debug, Subcommand)]
pub enum Token {
    /// Print a new token. It is shown this once
    Create {
        /// Who or what will use it
        name: String,
        #[arg(long, value_enum)]
        scope: TokenScope,
        /// The one project that it is good for [default: all]
        #[arg(long, value_name = "SLUG")]
        project: Option<ProjectSlug>,
        #[command(flatten)]
        server: ServerOptions,
    },
    /// Print each token's id, scope, project, date and name
    List(ServerOptions),
    /// End a token at once, and sign out the browsers that use it
    Revoke {
        /// From `token list`
        #[arg(value_parser = parse_token_id)]
        id: String,
        #[command(flatten)]
        server: ServerOptions,
    },
}

#[derive(Debug, Subcommand)]
pub enum Delete {
    /// One uploaded file and its results
    Report {
        /// From its receipt or the Uploads page
        id: i64,
        #[command(flatten)]
        place: Place,
    },
    /// Every report of a run
    Run {
        key: String,
        #[command(flatten)]
        place: Place,
    },
    /// All of a project's history, its settings and its own tokens
    Project {
        slug: ProjectSlug,
        #[command(flatten)]
        server: ServerOptions,
    },
}

/// Unlike an upload's, this project is never guessed.
#[derive(Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Place {
    #[arg(long, env = "TESTLEDGER_PROJECT", value_name = "SLUG", help_heading = "Server", help = "The project")]
    project: ProjectSlug,
    #[command(flatten)]
    server: ServerOptions,
}

impl Admin {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Token(command) => command.run(),
            Self::Delete(Delete::Report { id, place: Place { project, server } }) => {
                server.connect()?.delete(&format!("projects/{project}/reports/{id}"), &())
            }
            Self::Delete(Delete::Run { key, place: Place { project, server } }) => {
                server.connect()?.delete(&format!("projects/{project}/run"), &RunDeletion { run: key })
            }
            Self::Delete(Delete::Project { slug, server }) => {
                server.connect()?.delete(&format!("projects/{slug}"), &())
            }
            Self::Move { report, lane, place: Place { project, server } } => {
                server.connect()?.put(&format!("projects/{project}/reports/{report}/lane"), &LaneChange { lane })
            }
        }
    }
}

impl Token {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Create { name, scope, project, server } => {
                let created: CreatedToken = server.connect()?.post("tokens", &NewToken { name, scope, project })?;
                eprintln!("Created the token {}. Keep it now, as it cannot be shown again.", created.token.id);
                Ok(writeln!(stdout(), "{}", created.secret)?)
            }
            Self::List(server) => {
                let tokens: Page<TokenItem> = server.connect()?.get("tokens", &())?;
                for TokenItem { id, name, scope, project, created } in tokens.items {
                    let project = project.as_ref().map_or("*", ProjectSlug::as_str);
                    writeln!(stdout(), "{id}\t{}\t{project}\t{}\t{name}", scope.as_str(), created.date_naive())?;
                }
                Ok(())
            }
            Self::Revoke { id, server } => server.connect()?.delete(&format!("tokens/{id}"), &()),
        }
    }
}

/// It goes into a path, where `../projects/x` would name something else.
fn parse_token_id(text: &str) -> Result<String, &'static str> {
    let is_id = !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_id.then(|| text.into()).ok_or("give the id that `token list` shows")
}
