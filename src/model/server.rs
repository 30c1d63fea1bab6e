//! The HTTP side of the scripted model. It doubles as a proxy that refuses everything.

use std::fs::File;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use serde_json::json;
use tokio::sync::oneshot;

use super::page::{PAGE, PAGE_PATH};
use super::script::{Move, Script, TurnProgress};
use super::wire::{Body, Caller, WireFormat};
use super::{chat, gemini, messages, responses};
use crate::evidence::Evidence;
use crate::launch_plan::Turn;
use crate::process::{Bell, lock};
use crate::spec::Wire;

const LARGEST_REQUEST: usize = 64 << 20;
/// Beside the model, it serves a page to fetch, and our own `http` hooks by their labels.
pub const HOOK_PATH: &str = "/hook/";

/// Serves until dropped.
pub struct Server {
    pub origin: String,
    shared: Arc<Shared>,
    _keep_serving: oneshot::Sender<()>,
}

struct Shared {
    wire: Wire,
    script: Mutex<Script>,
    serial: AtomicUsize,
    /// Every request, unknown routes included, for those who keep the fixture.
    log: Mutex<File>,
    bell: Bell,
}

impl Server {
    /// `caller` is given the server's origin.
    pub fn start(wire: Wire, caller: impl FnOnce(&str) -> Box<dyn Caller>, log: File, bell: &Bell) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let origin = format!("http://{}", listener.local_addr()?);
        let script = Mutex::new(Script::new(caller(&origin)));
        let shared =
            Arc::new(Shared { wire, script, serial: AtomicUsize::new(1), log: Mutex::new(log), bell: bell.clone() });
        let app = axum::Router::new()
            .fallback(handle)
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .with_state(shared.clone());
        let (keep_serving, dropped) = oneshot::channel();
        runtime.spawn(axum::serve(listener, app).into_future());
        std::thread::spawn(move || runtime.block_on(dropped));
        Ok(Self { origin, shared, _keep_serving: keep_serving })
    }

    pub fn begin_turn(&self, index: usize, turn: &Turn) {
        lock(&self.shared.script).begin_turn(index, turn);
    }

    pub fn progress(&self) -> TurnProgress {
        lock(&self.shared.script).progress.clone()
    }

    pub fn note_approval(&self) {
        lock(&self.shared.script).note_approval();
    }

    /// Hands over what the model saw.
    pub fn finish(self, evidence: &mut Evidence) {
        let mut script = lock(&self.shared.script);
        evidence.exchanges = std::mem::take(&mut script.exchanges);
        evidence.calls = std::mem::take(&mut script.calls);
        evidence.turn_starts = std::mem::take(&mut script.turn_starts);
        evidence.summary_turns = std::mem::take(&mut script.summary_turns);
        evidence.summarised = !evidence.summary_turns.is_empty();
        evidence.offered_tools = std::mem::take(&mut script.offered_tools);
    }
}

pub(super) fn format_of(wire: Wire) -> &'static dyn WireFormat {
    match wire {
        Wire::Responses => &responses::Responses,
        Wire::Messages => &messages::Messages,
        Wire::ChatCompletions => &chat::ChatCompletions,
        Wire::Gemini => &gemini::GenerateContent,
    }
}

async fn handle(State(shared): State<Arc<Shared>>, method: Method, uri: Uri, body: Bytes) -> Response {
    // The log is a courtesy; a full disk will show where it matters.
    let _ = writeln!(lock(&shared.log), "{method} {uri} {}", String::from_utf8_lossy(&body));
    let format = format_of(shared.wire);
    if method == Method::CONNECT {
        return StatusCode::FORBIDDEN.into_response();
    }
    if uri.path() == PAGE_PATH {
        return Html(PAGE).into_response();
    }
    if let Some(label) = uri.path().strip_prefix(HOOK_PATH) {
        let (status, reply) = lock(&shared.script).caller.http_hook(label, &body);
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
        return (status, [(header::CONTENT_TYPE, "application/json")], reply).into_response();
    }
    if let Some(answer) = format.inquiry(uri.path()) {
        return Body::Json(answer).into_response();
    }
    if method != Method::POST || !format.serves(uri.path()) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let Ok(body) = serde_json::from_slice(&body) else { return StatusCode::BAD_REQUEST.into_response() };
    let is_streamed = format.wants_a_stream(uri.path(), &body);
    let next = lock(&shared.script).respond(&format.read(body));
    shared.bell.ring();
    match next {
        Move::Answer(answer) => {
            format.write(&answer, shared.serial.fetch_add(1, Ordering::Relaxed), is_streamed).into_response()
        }
        Move::Refuse(status) => {
            let error =
                json!({"type": "error", "error": {"code": status, "type": "api_error", "message": "scripted failure"}});
            let headers = [("content-type", "application/json"), ("x-should-retry", "false")];
            (StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST), headers, error.to_string())
                .into_response()
        }
        Move::Stall => std::future::pending().await,
    }
}

impl IntoResponse for Body {
    fn into_response(self) -> Response {
        match self {
            Self::Events(events) => ([(header::CONTENT_TYPE, "text/event-stream")], events).into_response(),
            Self::Json(value) => ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response(),
        }
    }
}
