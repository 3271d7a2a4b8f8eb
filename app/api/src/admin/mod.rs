//! Running the server: tokens, signing in, the clients that it hands out, and correcting uploads.

mod edits;

pub use edits::*;

use chrono::{DateTime, Utc};
use testledger_model::{Lane, ProjectSlug};

testledger_model::kinds! {
    /// What a token may do. A person's role is one of the last three.
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum TokenScope {
        /// Upload reports, and ask what a CI job asks: the gate and the split.
        Upload = "upload",
        Read = "read",
        /// Read, and write notes, quarantine, join names and edit skip rules.
        Triage = "triage",
        /// Everything.
        Admin = "admin",
    }

    /// Why a browser comes back from the provider without a session.
    pub enum SignInProblem {
        NoRole = "no-role",
        Expired = "expired",
        Denied = "denied",
        Unreachable = "unreachable",
        Invalid = "invalid",
    }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct NewToken {
        /// Who or what will use it.
        pub name: String,
        pub scope: TokenScope,
        /// The one project it is good for. By default, all.
        pub project: Option<ProjectSlug>,
    }

    pub struct TokenItem {
        pub id: String,
        pub name: String,
        pub scope: TokenScope,
        pub project: Option<ProjectSlug>,
        pub created: DateTime<Utc>,
    }

    pub struct CreatedToken {
        /// Shown this once. The server keeps only its hash.
        pub secret: String,
        pub token: TokenItem,
    }

    pub struct SignIn {
        pub token: String,
    }

    /// A token's scope, or one of a person's roles.
    pub struct Grant {
        pub scope: TokenScope,
        /// Absent for all projects.
        pub project: Option<ProjectSlug>,
    }

    /// Who the server takes the caller for.
    pub struct Session {
        /// False on a loopback address until a token is created. Everyone is an administrator then.
        pub tokens_required: bool,
        /// The person, the token's name, or a CI job's repository.
        pub name: Option<String>,
        /// That of the widest grant. Absent for someone who may read public projects and no more.
        pub scope: Option<TokenScope>,
        /// The one project that the widest grant is confined to.
        pub project: Option<ProjectSlug>,
        /// All that the caller may do.
        #[serde(default)]
        pub grants: Vec<Grant>,
        /// A trusted proxy named the caller, so only the proxy can sign them out.
        #[serde(default)]
        pub by_proxy: bool,
        /// Where a browser begins to sign in with OpenID Connect, if the server offers that.
        pub sign_in_url: Option<String>,
    }

    /// A build of `testledger-ci`, at `/client/testledger-ci-PLATFORM`.
    pub struct ClientItem {
        /// What `uname -s` and `uname -m` print, as in `Linux-x86_64`.
        pub platform: String,
        pub bytes: usize,
        /// In hex.
        pub sha256: String,
    }

    #[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct RunDeletion {
        /// The run's key.
        pub run: String,
    }

    pub struct Compaction {
        /// How many times files were merged.
        pub merges: usize,
    }

    /// Where a mislabelled report belongs.
    pub struct LaneChange {
        pub lane: Lane,
    }
}

impl TokenScope {
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Admin || (self == Self::Triage && other == Self::Read)
    }
}

impl Grant {
    /// No project stands for the whole server.
    pub fn allows(&self, scope: TokenScope, project: Option<&ProjectSlug>) -> bool {
        self.scope.includes(scope) && self.project.as_ref().is_none_or(|own| Some(own) == project)
    }
}

impl Session {
    pub fn allows(&self, scope: TokenScope, project: Option<&ProjectSlug>) -> bool {
        self.grants.iter().any(|grant| grant.allows(scope, project))
    }
}
