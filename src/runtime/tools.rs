//! Turns scripted actions into the calls that a request offers, from the contract's templates.

use std::path::Path;
use std::sync::Arc;

use super::adapter::Adapter;
use super::context::Places;
use crate::model::{Caller, NativeCall, Request};
use crate::plan::Action;
use crate::roles::records;
use crate::spec::Contract;
use crate::template;

pub struct Tools {
    pub adapter: &'static dyn Adapter,
    pub contract: Arc<Contract>,
    pub places: Places,
    /// Where in the workspace a relative path starts.
    pub start: String,
}

impl Tools {
    fn templated(&self, action: &Action) -> Vec<NativeCall> {
        let lookup = |name: &str| match name {
            "absolute_path" => action
                .values
                .get("path")
                .map(|path| self.places.text(&Path::new(&self.start).join(path).to_string_lossy())),
            _ => action.values.get(name).cloned().or_else(|| self.places.lookup(name)),
        };
        let templates = self.contract.tools.get(&action.tool).into_iter().flat_map(|tool| &tool.calls);
        let call = |template: &crate::spec::CallTemplate| {
            let mut arguments = template.arguments.clone();
            action.arguments.iter().for_each(|patch| template::merge(&mut arguments, patch));
            NativeCall {
                name: template::fill(&template.name, &lookup),
                namespace: None,
                arguments: template::fill_json(&arguments, &lookup),
            }
        };
        templates.map(call).collect()
    }

    fn offered(&self, candidates: &[NativeCall], request: &Request) -> Option<NativeCall> {
        let direct = |call: &NativeCall| {
            let tool = request.tool(&call.name)?;
            let mut call = NativeCall { namespace: tool.namespace.clone(), ..call.clone() };
            // Versions differ in what they take, and some refuse an argument that they do not know.
            if let (Some(arguments), Some(known)) = (
                call.arguments.as_object_mut(),
                tool.parameters["properties"].as_object().filter(|known| !known.is_empty()),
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

impl Caller for Tools {
    /// Records that cannot be read fail the launch when it is over.
    fn hook_calls_so_far(&self) -> usize {
        records::count(self.places.launch.as_ref()).unwrap_or_default()
    }

    fn side_answer(&self, request: &Request) -> Option<String> {
        self.adapter.side_answer(request)
    }

    fn native_call(&self, action: &Action, request: &Request) -> Option<NativeCall> {
        self.offered(&self.templated(action), request)
    }

    fn follow_up(&self, action: &Action, result: &str, request: &Request) -> Option<NativeCall> {
        self.offered(&[self.adapter.follow_up(action, result, request)?], request)
    }
}
