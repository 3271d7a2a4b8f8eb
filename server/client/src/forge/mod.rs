//! Requests to GitHub, GitLab and Gitea. Knows their addresses, tokens and limits, and none of their routes.

mod address;
mod download;
mod error;
mod exchange;
mod limits;

use std::collections::HashSet;
use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::Method;
use reqwest::blocking::Client;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, LINK};
use serde::Serialize;
use serde::de::DeserializeOwned;
use testledger_model::ForgeKind;
use url::Url;

use address::Token;
pub use address::{Address, token_variable};
pub use error::ForgeError;
use exchange::Request;

use crate::connection::{NetworkOptions, retry};

/// A page of a hundred long comments is a tenth of this. A longer answer is cut, and so is not JSON.
const MAX_ANSWER_BYTES: u64 = 256 << 20;

pub type Pages<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// Every `route` follows the API's address, such as `user` or what [`Address::route`] gives. For no query, or an answer
/// without a body, use `()`. A request that fails gives a [`ForgeError`].
pub struct Forge {
    pub address: Address,
    client: Client,
    token: Option<Token>,
    retries: u32,
    longest_wait: Duration,
    deadline: Option<Instant>,
    /// Set while the quota is used up.
    quota_reset: Mutex<Option<Instant>>,
}

impl Forge {
    /// Takes the token from the environment, and sends nothing yet.
    pub fn new(address: Address, network: &NetworkOptions) -> Result<Self> {
        Ok(Self {
            client: network.client(HeaderMap::new())?,
            token: Token::from_environment(address.kind)?,
            address,
            retries: network.retries,
            longest_wait: retry::LONGEST_RETRY_AFTER,
            deadline: None,
            quota_reset: Mutex::new(None),
        })
    }

    /// A rate limit that ends later than this is an error. It is five minutes unless set, and GitHub's last an hour.
    pub fn waiting_up_to(self, longest_wait: Duration) -> Self {
        Self { longest_wait, ..self }
    }

    /// No wait or retry of any request goes past it.
    pub fn waiting_until(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    fn may_wait(&self, wait: Duration) -> bool {
        wait <= self.longest_wait && self.deadline.is_none_or(|deadline| Instant::now() + wait < deadline)
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str, query: &impl Serialize) -> Result<T> {
        let url = self.address.url(route, &serde_html_form::to_string(query)?);
        Ok(self.json(Request::new(Method::GET, url))?.body)
    }

    /// A POST is sent again only if the forge cannot have acted on it.
    pub fn send_json<T: DeserializeOwned>(&self, method: Method, route: &str, body: &impl Serialize) -> Result<T> {
        let json = Some(serde_json::to_value(body)?);
        Ok(self.json(Request { json, ..Request::new(method, self.address.url(route, "")) })?.body)
    }

    pub fn delete(&self, route: &str) -> Result<()> {
        self.exchange(&Request::new(Method::DELETE, self.address.url(route, "")), |_| Ok(()))
    }

    /// Each page of a list, fetched when it is asked for. `query` sets the size of a page. An error ends the list.
    pub fn pages<'a, T: DeserializeOwned + 'a>(&'a self, route: &str, query: &impl Serialize) -> Pages<'a, T> {
        let route = route.to_owned();
        let mut next = Some(serde_html_form::to_string(query));
        let mut asked = HashSet::new();
        Box::new(std::iter::from_fn(move || {
            let page = next.take()?.map_err(anyhow::Error::from).and_then(|query| {
                let answer = self.json(Request::new(Method::GET, self.address.url(&route, &query)))?;
                asked.insert(query);
                next = next_query(&answer.headers).filter(|query| !asked.contains(query)).map(Ok);
                Ok(answer.body)
            });
            Some(page)
        }))
    }

    fn json<T: DeserializeOwned>(&self, mut request: Request) -> Result<Answer<T>> {
        if self.address.kind == ForgeKind::GitHub {
            request.headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
            request.headers.insert("x-github-api-version", HeaderValue::from_static("2022-11-28"));
        }
        let Answer { headers, body } = self.exchange(&request, |reply| {
            let headers = reply.headers().clone();
            let mut body = Vec::new();
            reply.take(MAX_ANSWER_BYTES).read_to_end(&mut body)?;
            Ok(Answer { headers, body })
        })?;
        let body = serde_json::from_slice(if body.is_empty() { b"null" } else { &body });
        Ok(Answer { headers, body: body.map_err(|error| self.foreign(&error))? })
    }
}

struct Answer<T> {
    headers: HeaderMap,
    body: T,
}

/// Only the query of the link to the next page is used. Its host is the one that the forge believes it has, which
/// behind a proxy need not be the one that was given the token.
fn next_query(headers: &HeaderMap) -> Option<String> {
    let links = headers.get_all(LINK).iter().filter_map(|links| links.to_str().ok());
    let mut links = links.flat_map(|links| links.split('<')).filter_map(|link| link.split_once('>'));
    let (target, _) = links.find(|(_, parameters)| parameters.contains(r#"rel="next""#))?;
    Url::parse(target).ok()?.query().map(str::to_owned)
}
