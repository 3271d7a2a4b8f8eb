//! Starts the service, and stops it in good order.

use std::io::{Write, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use testledger_api::{EditKind, NewToken, TokenScope};
use testledger_client::{NO_ANSWER, NetworkOptions, PullOptions};
use testledger_model::ProjectSlug;
use testledger_store::Store;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::{import, progress, pulling};
use crate::access::{Access, sessions, tokens};
use crate::app::App;
use crate::config::Config;
use crate::{http, loading, notify, upkeep, warming};

/// Beside the workers: for loading, upkeep, warming, notifications, and the file writes and reads of transfers.
const SPARE_THREADS: usize = 8;
const DEFAULT_PROJECT: &str = "local";

#[derive(Args)]
pub struct Serve {
    /// Reports, folders and archives to import first. Without --data, they are kept only until the server stops.
    /// Or github:OWNER/REPO or gitlab:GROUP/PROJECT, whose history is pulled while the server answers
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A CSV that lists reports to import, with their runs and lanes
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// The project to import into [default: local, or the repository's name]
    #[arg(long, env = "TESTLEDGER_PROJECT", value_name = "SLUG")]
    project: Option<ProjectSlug>,
    /// Show the generated history of an imaginary GPU library
    #[arg(long)]
    demo: bool,
    /// Print one more admin token, as when all others are lost
    #[arg(long)]
    new_admin_token: bool,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    pull: PullOptions,
    #[command(flatten)]
    network: NetworkOptions,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { mut paths, index, project, demo, new_admin_token, mut config, pull, network } = self;
        super::start_log(&config.log)?;
        let access = Access::new(&config)?;
        let repository = pulling::repository_among(&mut paths)?;
        let project = match (project, &repository) {
            (Some(project), _) => project,
            (None, Some(repository)) => repository.project()?,
            (None, None) => DEFAULT_PROJECT.parse()?,
        };
        let puller = pulling::prepare(repository.as_ref(), &pull, config.limits, &network)?;
        let imports = !paths.is_empty() || index.is_some();
        let mut _temporary = None;
        if (imports || demo) && config.storage.data.is_none() {
            config.storage.data = Some(_temporary.insert(tempfile::tempdir()?).path().into());
        }
        let app = App::new(Store::open(&progress::shown(config.store_options()))?, config, access);
        // Requests expect the tokens and sessions in memory, and damage to them should stop the start.
        let has_tokens = tokens::any(app.store())?;
        sessions::load(app.store())?;
        // Declared after the store, so that it is dropped first and waits for the work that still uses it.
        let runtime = runtime(app.config())?;
        let stopping = stop_on_signal(&runtime)?;
        let address = app.config().listen;
        let listener = runtime.block_on(TcpListener::bind(address));
        let listener = listener.with_context(|| format!("cannot listen on {address}; choose another with --listen"))?;
        let router = http::router(&app);

        let mut page = String::new();
        if demo {
            page = format!("projects/{}", import::demo(&app, &router, &runtime, &stopping)?);
        }
        if imports {
            import::files(&app, &project, &paths, index.as_deref(), &pull.patterns, &stopping)?;
            page = format!("projects/{project}/overview");
        }
        if (!has_tokens && app.config().is_shared()) || new_admin_token {
            print_admin_token(app.store())?;
        }
        let address = listener.local_addr()?;
        tracing::info!(%address, data = %app.config().storage.folder().display(), "ready");
        let url = format!("http://{}{}", reachable(address), app.config().path_prefix);
        if puller.is_some() {
            app.store().create_project(&project)?;
            page = format!("projects/{project}");
        }
        writeln!(stdout(), "{url}/{page}")?;
        if let Some(puller) = puller {
            pulling::spawn(puller, url, app.store().create_project(&project)?, &network)?;
        }

        runtime.block_on(async {
            notify::spawn(app.clone());
            let serving = http::listener::serve(listener, router, app.config().stall_timeout(), stopping.clone());
            tokio::join!(
                serving,
                loading::run(app.clone(), stopping.clone()),
                upkeep::run(app.clone(), stopping.clone()),
                warming::run(app.clone(), stopping)
            );
        });
        Ok(())
    }
}

fn print_admin_token(store: &Store) -> anyhow::Result<()> {
    let created =
        tokens::create(store, NewToken { name: "administrator".into(), scope: TokenScope::Admin, project: None })?;
    let text = format!("Created {} at the server's start.", tokens::described(&created.token));
    http::Editor::at_the_command_line().record(store.journal(), EditKind::Tokens, text);
    eprintln!("This admin token is shown once: {}", created.secret);
    Ok(())
}

/// Each thread keeps memory of its own, so a burst of uploads must not start one apiece.
fn runtime(config: &Config) -> std::io::Result<Runtime> {
    let workers = config.upload_workers() + config.query_workers() + config.original_workers();
    tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(workers + SPARE_THREADS).build()
}

/// A browser cannot open 0.0.0.0.
fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address }
}

/// The first signal lets requests finish. A second ends the process, which loses nothing that was acknowledged.
fn stop_on_signal(runtime: &Runtime) -> std::io::Result<CancellationToken> {
    let _inside = runtime.enter();
    #[cfg(unix)]
    let [mut interrupt, mut terminate] = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let [mut interrupt, mut terminate] = [tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?];
    let stopping = CancellationToken::new();
    let signalled = stopping.clone();
    runtime.spawn(async move {
        loop {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            if signalled.is_cancelled() {
                std::process::exit(NO_ANSWER.into());
            }
            signalled.cancel();
        }
    });
    Ok(stopping)
}
