//! Creates, finds and revokes tokens. The archive holds only their hashes.

use std::sync::OnceLock;

use axum::http::StatusCode;
use chrono::{SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use testledger_api::{CreatedToken, NewToken, TokenItem, TokenScope};
use testledger_model::{ProjectSlug, Time};
use testledger_store::{Document, Store};

use super::secrets::{self, hash};
use crate::http::{ApiError, ApiResult};

/// Lets secret scanners, and people, tell what the string is.
const PREFIX: &str = "tl_";
const ID_DIGITS: usize = 12;
const MAX_NAME_BYTES: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tokens {
    tokens: Vec<StoredToken>,
}

impl Document for Tokens {
    const NAME: &str = "tokens";
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredToken {
    id: String,
    name: String,
    scope: TokenScope,
    project: Option<ProjectSlug>,
    created: Time,
    hash: String,
}

impl StoredToken {
    fn item(&self) -> TokenItem {
        let Self { id, name, scope, project, created, .. } = self.clone();
        TokenItem { id, name, scope, project, created }
    }
}

impl Tokens {
    /// Without one, nobody could create or revoke a token.
    fn has_administrator(&self) -> bool {
        self.tokens.iter().any(|token| token.scope == TokenScope::Admin && token.project.is_none())
    }
}

/// For the record of edits.
pub fn described(TokenItem { id, name, scope, project, .. }: &TokenItem) -> String {
    let projects = project.as_ref().map_or_else(|| "all projects".into(), ToString::to_string);
    format!("the {} token “{name}” ({id}) for {projects}", scope.as_str())
}

pub fn any(store: &Store) -> ApiResult<bool> {
    Ok(!store.documents().get::<Tokens>()?.tokens.is_empty())
}

pub fn list(store: &Store) -> ApiResult<Vec<TokenItem>> {
    Ok(store.documents().get::<Tokens>()?.tokens.iter().map(StoredToken::item).collect())
}

pub fn find(store: &Store, secret: &str) -> ApiResult<Option<TokenItem>> {
    let hash = hash(secret.trim());
    Ok(store.documents().get::<Tokens>()?.tokens.iter().find(|token| token.hash == hash).map(StoredToken::item))
}

pub fn create(store: &Store, NewToken { name, scope, project }: NewToken) -> ApiResult<CreatedToken> {
    let name = name.trim().to_owned();
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(ApiError::unprocessable(format!("name the token in one line of up to {MAX_NAME_BYTES} bytes")));
    }
    let secret = new_secret().map_err(ApiError::internal)?;
    let hash = hash(&secret);
    let id = hash[..ID_DIGITS].into();
    let stored = StoredToken { id, name, scope, project, created: Utc::now().trunc_subsecs(0), hash };
    let token = stored.item();
    let cure = "the first token ends open access, so make it an admin token for all projects";
    change(store, cure, |tokens| tokens.push(stored))?;
    Ok(CreatedToken { secret, token })
}

pub fn revoke(store: &Store, id: &str) -> ApiResult<()> {
    if list(store)?.iter().all(|token| token.id != id) {
        return Err(ApiError::not_found(format!("there is no token {id:?}; `token list` shows the ids")));
    }
    let cure = "this is the last admin token for all projects; create another before you revoke it";
    change(store, cure, |tokens| tokens.retain(|token| token.id != id))
}

/// So that a deleted project's tokens neither bring it back nor open a later one of its name.
pub fn revoke_for(store: &Store, project: &ProjectSlug) -> ApiResult<()> {
    let is_for_others = |token: &StoredToken| token.project.as_ref() != Some(project);
    Ok(store.documents().update(|stored: &mut Tokens| stored.tokens.retain(is_for_others))?)
}

fn change(store: &Store, lockout_cure: &str, edit: impl FnOnce(&mut Vec<StoredToken>)) -> ApiResult<()> {
    store.documents().update(|stored: &mut Tokens| {
        let mut changed = stored.clone();
        edit(&mut changed.tokens);
        if !changed.has_administrator() {
            return Err(ApiError::new(StatusCode::CONFLICT, lockout_cure));
        }
        *stored = changed;
        Ok(())
    })?
}

/// What the server shows when it uploads to itself. It never leaves this process otherwise.
pub fn own_secret() -> &'static str {
    static SECRET: OnceLock<String> = OnceLock::new();
    SECRET.get_or_init(|| new_secret().expect("the system gives random numbers"))
}

pub fn is_own(secret: &str) -> bool {
    hash(secret) == hash(own_secret())
}

fn new_secret() -> Result<String, getrandom::Error> {
    Ok(format!("{PREFIX}{}", secrets::random()?))
}
