//! Answers the requests that a contract's rules tell from the conversation's own.

use serde_json::json;

use crate::launch_plan::SUMMARY;
use crate::model::{ModelAnswer, NativeCall, Request};
use crate::spec::step::ModelVerdict;
use crate::spec::{Contract, SideRequest};
use crate::template;

const OPENING_TEXTS: usize = 3;

pub fn answer(contract: &Contract, request: &Request) -> Option<String> {
    let rule = contract.side_requests.iter().find(|rule| !rule.wants_verdict && fits(rule, request))?;
    Some(template::fill(&rule.answer, &template::pairs(&[("summary", SUMMARY)])))
}

/// The verdict in the form that the request wants, if it is a model-backed hook's.
pub fn give_verdict(contract: &Contract, request: &Request, verdict: &ModelVerdict) -> Option<ModelAnswer> {
    let rule = contract.side_requests.iter().find(|rule| rule.wants_verdict && fits(rule, request))?;
    Some(match &rule.verdict_tool {
        None => ModelAnswer::Text(json!(verdict).to_string()),
        Some(_) if !request.results.is_empty() => ModelAnswer::Text("Done.".to_owned()),
        Some(tool) => {
            let call = NativeCall { name: tool.clone(), namespace: None, arguments: json!(verdict) };
            ModelAnswer::Calls { calls: vec![("verdict".to_owned(), call)], input_tokens: None }
        }
    })
}

fn fits(rule: &SideRequest, request: &Request) -> bool {
    let offers_exactly = |names: &Vec<String>| request.tools.iter().map(|tool| &tool.name).eq(names);
    let takes_a_verdict =
        |name: &String| request.tool(name).is_some_and(|tool| tool.parameters["properties"]["ok"].is_object());
    let opens_with = |start: &String| request.texts.iter().take(OPENING_TEXTS).any(|text| text.starts_with(start));
    let is_in_last_message = |text: &String| {
        let mut messages = request.body["messages"].as_array().into_iter().flatten();
        messages.rfind(|message| message["role"] == "user").is_some_and(|message| message.to_string().contains(text))
    };
    rule.tools.as_ref().is_none_or(offers_exactly)
        && rule.verdict_tool.as_ref().is_none_or(takes_a_verdict)
        && rule.body.as_ref().is_none_or(|test| test.holds_for(&request.body))
        && rule.opens_with.as_ref().is_none_or(opens_with)
        && rule.last_message.iter().all(is_in_last_message)
}
