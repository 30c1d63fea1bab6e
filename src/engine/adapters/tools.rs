//! Turns scripted actions into the calls that a request offers, from the contract's templates.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::adapter::Adapter;
use super::context::Places;
use super::{model_hooks, side_requests};
use crate::helpers::{recorder, records};
use crate::launch_plan::{Action, ModelHook};
use crate::model::{Caller, ModelAnswer, NativeCall, Request};
use crate::spec::step::{ModelVerdict, WatchedFile};
use crate::spec::{CallTemplate, Contract, ToolLoader};
use crate::template;

pub struct Tools {
    pub adapter: &'static dyn Adapter,
    pub contract: Arc<Contract>,
    pub places: Places,
    /// Where in the workspace a relative path starts.
    pub start: String,
    /// The address of the page to fetch.
    pub page: String,
    pub model_hooks: Vec<ModelHook>,
    /// The user's rules keep some tool from the model.
    pub may_lack_tools: bool,
}

impl Tools {
    fn templated(&self, action: &Action) -> Vec<NativeCall> {
        let templates = self.contract.tools.get(&action.tool).into_iter().flat_map(|tool| &tool.calls);
        templates.map(|template| self.filled(template, action, action.arguments.as_ref())).collect()
    }

    fn filled(&self, template: &CallTemplate, action: &Action, patch: Option<&Value>) -> NativeCall {
        let lookup = |name: &str| match name {
            "web" => Some(self.page.clone()),
            "absolute_path" if !action.values.contains_key(name) => action
                .values
                .get("path")
                .map(|path| self.places.text(&Path::new(&self.start).join(path).to_string_lossy())),
            _ => action.values.get(name).cloned().or_else(|| self.places.lookup(name)),
        };
        let arguments = with_input(template.arguments.clone(), patch);
        NativeCall {
            name: template::fill(&template.name, &lookup),
            namespace: None,
            arguments: template::fill_json(&arguments, &lookup),
        }
    }

    fn loader(&self, action: &Action) -> Option<&ToolLoader> {
        self.contract.tools.get(&action.tool)?.loader.as_ref()
    }

    fn offered(&self, action: &Action, candidates: &[NativeCall], request: &Request) -> Option<NativeCall> {
        let direct = |call: &NativeCall| {
            let tool = request.tool(&call.name)?;
            let mut call = NativeCall { namespace: tool.namespace.clone(), ..call.clone() };
            // Versions differ in what they take, and some refuse an argument that they do not know.
            // The stand-in for an MCP tool takes any.
            if let (Some(arguments), Some(known)) = (
                call.arguments.as_object_mut(),
                tool.parameters["properties"].as_object().filter(|known| !known.is_empty() && action.tool != "mcp"),
            ) {
                arguments.retain(|name, _| known.contains_key(name));
            }
            Some(call)
        };
        candidates
            .iter()
            .find_map(direct)
            .or_else(|| candidates.iter().rev().find_map(|call| self.adapter.indirect_call(call, request)))
    }
}

/// A step's own input is merged over the arguments, unless one of those names `${input}`, as a value or within code.
fn with_input(mut arguments: Value, input: Option<&Value>) -> Value {
    const INPUT: &str = "${input}";
    let mut members = arguments.as_object_mut().into_iter().flat_map(|members| members.values_mut());
    let whole = input.cloned().unwrap_or(json!({}));
    match members.find(|member| member.as_str().is_some_and(|text| text.contains(INPUT))) {
        Some(member) if member == INPUT => *member = whole,
        Some(member) => *member = member.as_str().unwrap_or_default().replace(INPUT, &whole.to_string()).into(),
        None => input.into_iter().for_each(|input| template::merge(&mut arguments, input)),
    }
    arguments
}

impl Caller for Tools {
    /// Records that cannot be read fail the launch when it is over.
    fn hook_calls_so_far(&self) -> usize {
        records::count(self.places.launch.as_ref()).unwrap_or_default()
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        side_requests::answer(&self.contract, request).or_else(|| self.adapter.side_answer(request))
    }

    fn answer_for_hook(&self, request: &Request, verdict: Option<&ModelVerdict>) -> Option<ModelAnswer> {
        let unopposed = ModelVerdict { ok: true, reason: "The scripted model has no objection.".to_owned() };
        let verdict = verdict.unwrap_or(&unopposed);
        let answer = side_requests::give_verdict(&self.contract, request, verdict)?;
        // An agent's later requests belong to the same call. A record that cannot be stored fails the launch later.
        if request.results.is_empty() || request.tools.is_empty() {
            let _ = model_hooks::record(&self.model_hooks, &self.contract, &self.places, request, verdict);
        }
        Some(answer)
    }

    fn http_hook(&self, label: &str, payload: &[u8]) -> (u16, Vec<u8>) {
        match recorder::answer(Path::new(&self.places.launch), label, payload) {
            Ok(reply) => (if reply.exit == 0 { 200 } else { 500 }, reply.stdout.into_bytes()),
            Err(_) => (404, Vec::new()),
        }
    }

    /// A file that cannot be prepared shows as changed in the launch without hooks too.
    fn prepare(&self, file: &WatchedFile) {
        let path = Path::new(&self.places.workspace).join(&file.path);
        if self.has_changed(file) {
            let _ = std::fs::create_dir_all(path.parent().unwrap_or(&path));
            let _ = match &file.text {
                Some(text) => std::fs::write(path, text),
                None => std::fs::remove_file(path),
            };
        }
    }

    fn has_changed(&self, file: &WatchedFile) -> bool {
        let now = std::fs::read(Path::new(&self.places.workspace).join(&file.path)).ok();
        now.as_deref() != file.text.as_deref().map(str::as_bytes)
    }

    fn native_call(&self, action: &Action, request: &Request) -> Option<NativeCall> {
        let load = || self.offered(action, &[self.filled(&self.loader(action)?.call, action, None)], request);
        self.offered(action, &self.templated(action), request).or_else(load)
    }

    /// An MCP tool is also missing when its server is late.
    fn may_be_withheld(&self, action: &Action) -> bool {
        self.may_lack_tools && action.tool != "mcp"
    }

    fn follow_up(&self, action: &Action, result: &str, request: &Request) -> Option<NativeCall> {
        if self.loader(action).is_some_and(|loader| result.starts_with(&loader.answer)) {
            return self.offered(action, &self.templated(action), request);
        }
        self.offered(action, &[self.adapter.follow_up(action, result, request)?], request)
    }
}
