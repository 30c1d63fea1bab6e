//! The tap for `http` hooks: a server on the loopback that passes each call on, and keeps a copy.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Instant, SystemTime};

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use tokio::sync::oneshot;

use crate::evidence::{HookEnd, Tapped};
use crate::helpers::records::{self, Header};
use crate::process::lock;

/// Serves until dropped.
pub struct HttpTap {
    port: u16,
    may_use_network: bool,
    /// Each hook's own address, by its label.
    addresses: Arc<Mutex<HashMap<String, Uri>>>,
    _keep_serving: oneshot::Sender<()>,
}

pub fn is_local(address: &str) -> bool {
    address
        .parse::<Uri>()
        .is_ok_and(|uri| ["localhost", "127.0.0.1", "[::1]"].contains(&uri.host().unwrap_or_default()))
}

impl HttpTap {
    pub fn start(launch: &Path, may_use_network: bool) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let (port, addresses) = (listener.local_addr()?.port(), Arc::<Mutex<HashMap<String, Uri>>>::default());
        let (launch, known) = (launch.to_owned(), addresses.clone());
        let handle = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let label = uri.path().trim_start_matches('/').to_owned();
            let call =
                lock(&known).get(&label).cloned().map(|address| HttpCall { launch, label, address, headers, body });
            let answer = tokio::task::spawn_blocking(move || call?.pass_on().ok()).await.ok().flatten();
            answer.unwrap_or((StatusCode::BAD_GATEWAY, HeaderMap::new(), Vec::new()))
        };
        let (keep_serving, dropped) = oneshot::channel();
        runtime.spawn(
            axum::serve(listener, axum::Router::new().fallback(handle).layer(DefaultBodyLimit::disable()))
                .into_future(),
        );
        std::thread::spawn(move || runtime.block_on(dropped));
        Ok(Self { port, may_use_network, addresses, _keep_serving: keep_serving })
    }

    /// It speaks no TLS. Another host's hook is still worth a tap when it cannot be reached, to show that it fired.
    pub fn address_for(&self, label: &str, address: &str) -> Option<String> {
        let can_pass_on = is_local(address) && address.starts_with("http://");
        if !can_pass_on && (is_local(address) || self.may_use_network) {
            return None;
        }
        lock(&self.addresses)
            .insert(label.to_owned(), address.parse().ok().filter(|uri: &Uri| uri.scheme().is_some())?);
        Some(format!("http://127.0.0.1:{}/{label}", self.port))
    }
}

struct HttpCall {
    launch: PathBuf,
    label: String,
    address: Uri,
    headers: HeaderMap,
    body: Bytes,
}

type HttpAnswer = (StatusCode, HeaderMap, Vec<u8>);

impl HttpCall {
    /// Any status but a success is stored as a failure, and so is no answer at all.
    fn pass_on(self) -> io::Result<HttpAnswer> {
        let started = Instant::now();
        let started_us =
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().try_into().unwrap_or_default();
        let header = Header {
            cwd: String::new(),
            env: Default::default(),
            tapped: Some(Tapped { started_us, ..Tapped::default() }),
        };
        let ends = records::store(&self.launch, &self.label, &header, &self.body)?.open_ends()?;
        let answer = self.send();
        let failed = |stderr| HookEnd { exit: Some(1), stderr, ..HookEnd::default() };
        let end = match &answer {
            Ok((status, _, body)) if status.is_success() => {
                HookEnd { exit: Some(0), stdout: String::from_utf8_lossy(body).into_owned(), ..HookEnd::default() }
            }
            Ok((status, _, body)) => failed(format!("HTTP {status} {}", String::from_utf8_lossy(body))),
            Err(why) => failed(why.clone()),
        };
        ends.add(&HookEnd { duration_us: started.elapsed().as_micros().try_into().unwrap_or(u64::MAX), ..end })?;
        answer.map_err(io::Error::other)
    }

    /// The errors are worded as curl's, by which the fixture's own faults are known.
    fn send(&self) -> Result<HttpAnswer, String> {
        let host = self.address.host().unwrap_or_default();
        if !is_local(&self.address.to_string()) {
            return Err(format!("Could not resolve host: {host}"));
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build();
        let mut request = config.new_agent().post(&self.address);
        let is_about_this_hop = |name: &header::HeaderName| {
            [header::HOST, header::CONTENT_LENGTH, header::CONNECTION, header::TRANSFER_ENCODING].contains(name)
        };
        for (name, value) in
            self.headers.iter().filter(|(name, _)| !is_about_this_hop(name) && *name != header::ACCEPT_ENCODING)
        {
            request = request.header(name, value);
        }
        let port = self.address.port_u16().unwrap_or(80);
        let mut response = request
            .send(&self.body[..])
            .map_err(|error| format!("Failed to connect to localhost port {port} ({error})"))?;
        let body = response.body_mut().read_to_vec().map_err(|error| error.to_string())?;
        let kept = response.headers().iter().filter(|(name, _)| !is_about_this_hop(name));
        Ok((response.status(), kept.map(|(name, value)| (name.clone(), value.clone())).collect(), body))
    }
}
