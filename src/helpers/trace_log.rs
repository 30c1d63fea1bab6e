//! What the tracer writes down about one call of a hook: a line of JSON for each event, so that a killed call has a log too.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type ProcessId = i32;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TraceEvent {
    /// The first event, about the hook's own process. Without it, the hook ran unobserved.
    Attached(ProcessId),
    Forked {
        parent: ProcessId,
        child: ProcessId,
    },
    Started {
        process: ProcessId,
        /// As it was asked for. For a script, `program` is its interpreter.
        path: String,
        program: String,
        arguments: Vec<String>,
        directory: String,
    },
    File {
        process: ProcessId,
        access: Access,
        path: String,
        error: Option<i32>,
    },
    Connected {
        process: ProcessId,
        address: Address,
        error: Option<i32>,
    },
    /// It named a host to a resolver or to a proxy.
    AskedFor {
        process: ProcessId,
        host: String,
    },
    /// It wrote to its descriptor 2, wherever that led.
    Said {
        process: ProcessId,
        text: String,
    },
    Exited {
        process: ProcessId,
        code: i32,
    },
    /// It was still running when the hook's own process ended.
    Left(ProcessId),
    /// An estimate of the microseconds that tracing has added so far.
    Cost(u64),
    /// The hook made too many system calls, and went on unobserved.
    GaveUp,
    Finished,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    /// Only a failed start is a `File` event.
    Start,
    /// It asked whether the file is there.
    Probe,
    Read,
    Write,
    /// It made the file, which was not there before.
    Create,
    /// It removed the file, or moved it away.
    Remove,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Address {
    Internet(std::net::SocketAddr),
    /// The one that the hook's variables name.
    Proxy,
    SocketFile(String),
    /// It could not even open the kind of socket that a resolver needs.
    Datagrams,
}

/// The last line may still be half written.
pub fn read(log: &Path) -> io::Result<Vec<TraceEvent>> {
    let bytes = std::fs::read(log)?;
    Ok(serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok).collect())
}
