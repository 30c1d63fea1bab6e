//! Turns one of a case's hooks into a registration of the recorder, in one runtime's words.

use std::cell::RefCell;

use super::binding::{Binding, Offered};
use super::trial::{Probe, Watched, call_id, mark};
use crate::helpers::probe_step;
use crate::helpers::recorder::{Orders, Reply};
use crate::launch_plan::Hook;
use crate::spec::config_form::ConfigLayout;
use crate::spec::scenario::HookSpec;
use crate::template;

impl Binding<'_> {
    pub(super) fn hook(&self, spec: &HookSpec) -> Offered<(Hook, Watched)> {
        let (contract, target) = (self.contract, self.target);
        let event = contract
            .events
            .get(&spec.on)
            .ok_or_else(|| self.lacks(&format!("the {} event", spec.on.replace('_', " "))))?;
        target.offers(&event.name, &event.since, &event.surfaces)?;
        let spare = if spec.apart { contract.spare_source.as_ref() } else { None };
        let source = spec.source.as_ref().or(spare).unwrap_or(&contract.default_source);
        let what = format!("the {source} config source");
        target.offers(&what, &contract.sources.get(source).ok_or_else(|| self.lacks(&what))?.since, &None)?;
        if spec.timeout.is_some() && contract.form_of(source).layout == ConfigLayout::Files {
            return Err(self.lacks("a setting for a hook's timeout"));
        }

        let text = |text| self.reply_text(text, spec, &event.name);
        let spec = self.fill(&HookSpec { stdout: text(&spec.stdout)?, stderr: text(&spec.stderr)?, ..spec.clone() })?;
        let about = spec.call.map(|call| call.to_string()).unwrap_or_default();
        let reply = spec.acts().then(|| Reply {
            when: event.per_call.then(|| call_id(&self.nonce, about)),
            nth: spec.nth,
            is_the_stop: false,
            stdout: spec.stdout.clone(),
            stderr: spec.stderr.clone(),
            exit: spec.exit,
            delay_ms: spec.delay,
            die: spec.die,
            append_to: spec.append.clone(),
        });
        let neutral = event.neutral.clone().map(|stdout| Reply { stdout, ..Reply::default() });
        let label = if self.is_dialect() { self.with_variant(spec.name(), '-') } else { spec.name().to_owned() };
        let watched = Watched {
            name: spec.name().to_owned(),
            label: label.clone(),
            event: event.name.clone(),
            per_call: event.per_call,
            acts: spec.acts(),
            missing: spec.missing,
        };
        let hook = Hook {
            label,
            event: spec.event.unwrap_or(event.name.clone()),
            source: source.clone(),
            matcher: spec.matcher,
            timeout_seconds: spec.timeout,
            missing: spec.missing,
            exec_form: spec.exec,
            over_http: spec.http,
            entry: spec.entry,
            orders: Orders { replies: reply.into_iter().chain(neutral).collect(), watch_env: spec.watch },
        };
        Ok((hook, watched))
    }

    /// Expands `${reply:NAME}` to the runtime's envelope, and then what an envelope may name.
    fn reply_text(&self, text: &str, spec: &HookSpec, event: &str) -> Offered<String> {
        let lacking = RefCell::new(None);
        let enveloped = template::fill(text, &|name| {
            let name = name.strip_prefix("reply:")?;
            let envelope = self.contract.reply(&spec.on, name);
            if envelope.is_none() {
                lacking.replace(Some(self.lacks(&format!("a reply of the kind `{name}` to {event}"))));
            }
            envelope.cloned()
        });
        let rewritten = Probe::rewritten(&call_id(&self.nonce, spec.call.unwrap_or(1)));
        let (text, command) = (mark(&self.nonce, spec.name()), probe_step::command(probe_step::NAME, &rewritten, ""));
        let values = [("event", event), ("text", &text), ("command", &command), ("rewritten", &rewritten)];
        lacking.into_inner().map_or(Ok(template::fill(&enveloped, &template::pairs(&values))), Err)
    }
}
