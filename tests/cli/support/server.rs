//! A loopback HTTP server that stands in for a vendor or a download site.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: String,
    pub body: String,
}

pub struct Server {
    pub origin: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    _keep_serving: tokio::sync::oneshot::Sender<()>,
}

impl Server {
    pub fn start(answer: impl Fn(&Seen) -> (u16, Vec<u8>) + Send + Sync + 'static) -> Self {
        let (answer, seen) = (Arc::new(answer), Arc::new(Mutex::new(Vec::new())));
        let log = seen.clone();
        let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request = Seen {
                path: uri.path().to_owned(),
                headers: format!("{headers:?}"),
                body: String::from_utf8_lossy(&body).into_owned(),
            };
            let (status, body) = if method == Method::CONNECT { (403, Vec::new()) } else { answer(&request) };
            log.lock().unwrap().push(request);
            let kind = if body.starts_with(b"{") { "application/json" } else { "text/event-stream" };
            (StatusCode::from_u16(status).unwrap(), [("content-type", kind)], body)
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (keep_serving, dropped) = tokio::sync::oneshot::channel();
        runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
        std::thread::spawn(move || runtime.block_on(dropped));
        Self { origin, seen, _keep_serving: keep_serving }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}
