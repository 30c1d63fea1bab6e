//! Reads a transcript's calls one record at a time, so that its size does not matter.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use serde_json::Value;

use super::readers::{READERS, TranscriptReader};
use super::steps::Importer;
use super::transcript::LoggedCall;
use crate::files::bad_file;
use crate::problem::Result;
use crate::spec::{Profile, TestStep};

pub enum StreamedCall {
    Line(Box<TestStep>),
    /// No line can stand for this call of this tool.
    LeftOut(String),
    /// A record that is no JSON, as a crash or a session that is still going leaves one.
    Damaged,
}

/// Returns whether the file is a transcript at all.
pub fn each_call(path: &Path, take: &mut dyn FnMut(StreamedCall) -> Result<()>) -> Result<bool> {
    let unreadable = |error: io::Error| bad_file(path, format!("cannot be read: {}.", error.kind()), "Check its name.");
    let reader = BufReader::new(DecodeReaderBytes::new(File::open(path).map_err(unreadable)?));
    let mut stream: Option<Stream> = None;
    let mut take_record = |record: serde_json::Result<Value>| match (&mut stream, record) {
        (Some(stream), Ok(record)) => stream.read(record, take),
        (Some(_), Err(_)) => take(StreamedCall::Damaged),
        (None, Ok(record)) => {
            stream = Stream::opened_by(record);
            stream.iter_mut().try_for_each(|stream| stream.read(Value::Null, take))
        }
        (None, Err(_)) => Ok(()),
    };
    if path.extension().is_some_and(|ending| ending == "json") {
        let mut documents = serde_json::Deserializer::from_reader(reader).into_iter();
        documents.try_for_each(&mut take_record)?;
    } else {
        for line in reader.split(b'\n') {
            let line = line.map_err(unreadable)?;
            if !line.trim_ascii().is_empty() {
                take_record(serde_json::from_slice(&line))?;
            }
        }
    }
    Ok(stream.is_some())
}

struct Stream {
    reader: TranscriptReader,
    /// The record that tells the format, and the one at hand.
    records: [Value; 2],
    /// With the directory that it was made for.
    importer: Option<(Option<String>, Importer<'static>)>,
    /// Digests of the calls so far, since a record may be written again.
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Stream {
    fn opened_by(record: Value) -> Option<Self> {
        let reader = READERS.into_iter().find(|read| read(std::slice::from_ref(&record)).is_some())?;
        let (importer, seen, hasher) = Default::default();
        Some(Self { reader, records: [record, Value::Null], importer, seen, hasher })
    }

    fn read(&mut self, record: Value, take: &mut dyn FnMut(StreamedCall) -> Result<()>) -> Result<()> {
        self.records[1] = record;
        let Some(transcript) = (self.reader)(&self.records) else { return Ok(()) };
        let importer = match &mut self.importer {
            Some((known, importer)) if known.is_some() || transcript.directory.is_none() => importer,
            slot => {
                let home = std::env::home_dir().map(|home| home.to_string_lossy().into_owned());
                let profile = Profile::load(transcript.runtime)?;
                let importer = Importer::new(transcript.directory.as_deref(), profile, home.as_deref())?;
                &mut slot.insert((transcript.directory, importer)).1
            }
        };
        for call @ LoggedCall { id, tool, input, .. } in &transcript.calls {
            if !self.seen.insert(self.hasher.hash_one((id, tool, input))) {
                continue;
            }
            match importer.lines_of(call) {
                Some(lines) => lines.into_iter().try_for_each(|line| take(StreamedCall::Line(Box::new(line))))?,
                None => take(StreamedCall::LeftOut(tool.clone()))?,
            }
        }
        Ok(())
    }
}
