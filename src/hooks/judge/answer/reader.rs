//! From a hook's exit code and output to what it wanted.

use serde_json::Value;

use super::json::{self, Printed, dotted};
use super::pitfalls::Asking;
use super::wanted::{Answer, Channel, Obstacle, Wanted};
use crate::evidence::HookEnd;
use crate::hooks::cause::Cause;
use crate::spec::replies::{AnswerRules, Intent, KeyRule};
use crate::spec::{EventKind, Profile, Target};

pub struct AnswerReader<'a> {
    pub profile: &'a Profile,
    pub target: &'a Target,
    pub event: &'a str,
    pub kind: EventKind,
    pub payload: &'a Value,
    pub end: &'a HookEnd,
}

impl AnswerReader<'_> {
    pub fn read(&self) -> Answer {
        let mut answer = Answer::default();
        let printed = self.printed();
        let reply = match &printed {
            Printed::Reply(reply) => Some(reply),
            _ => None,
        };
        let is_plain_context = self.end.exit == Some(0) && self.rules().plain_context.contains(&self.kind);
        match &printed {
            Printed::Nothing => {}
            Printed::Text if is_plain_context => answer.wants.push(self.plain_context()),
            Printed::Text => {}
            Printed::Reply(reply) => {
                answer.wants = self.in_reply(reply);
                if answer.wants.is_empty() {
                    answer.unread_keys = self.keys_meant_for_someone(reply);
                }
            }
            Printed::Malformed { why, readable } => answer.wants = self.in_malformed(why, readable, is_plain_context),
        }
        answer.wants.extend(self.by_exit_code(reply));
        answer
    }

    fn rules(&self) -> &AnswerRules {
        &self.profile.users.answers
    }

    fn printed(&self) -> Printed {
        let is_progress = |line: &&str| json::is_marked(line, self.rules().progress_line.as_ref());
        let mut output = self.end.stdout.lines().filter(|line| !is_progress(line)).collect::<Vec<_>>().join("\n");
        if let Some(start) = &self.rules().reply_line_start
            && let Some(reply) = self.end.stdout.lines().rev().find_map(|line| line.strip_prefix(start))
        {
            reply.clone_into(&mut output);
        }
        if output.trim().is_empty() && self.rules().json_on_stderr {
            output.clone_from(&self.end.stderr);
        }
        match json::parse(&output, &self.profile.habits.keys) {
            // Many hooks pass their input through.
            Printed::Reply(reply) if reply == *self.payload => Printed::Nothing,
            Printed::Malformed { .. } if self.end.clipped => Printed::Nothing,
            other => other,
        }
    }

    fn applies(&self, rule: &KeyRule) -> bool {
        (rule.on.is_empty() || rule.on.contains(&self.kind))
            && (rule.dialect.is_none() || rule.dialect == self.profile.dialect(self.event).variant)
            && self.target.is_in(&rule.versions)
    }

    fn plain_context(&self) -> Wanted {
        let text = self.end.stdout.clone();
        Wanted { intent: Intent::Context, channel: Channel::PlainText, text, input: Value::Null, obstacle: None }
    }

    /// First what the runtime reads, then what else the author seems to have meant.
    fn in_reply(&self, reply: &Value) -> Vec<Wanted> {
        let mut wants = Vec::new();
        for rule in self.rules().keys.iter().filter(|rule| self.applies(rule) && json::asks(rule, reply)) {
            let mut wanted = self.by_key(rule, reply);
            let has_reason = text_at(reply, rule.reason.as_deref()).is_some();
            wanted.obstacle = self.pitfall(&wanted, Some(reply), has_reason);
            wants.push(wanted);
        }
        for rule in self.profile.habits.keys.iter().filter(|rule| self.applies(rule) && json::asks(rule, reply)) {
            // A script that serves several runtimes may say the same thing in each one's way.
            if wants.iter().all(|wanted| wanted.intent != rule.means) {
                let value = if rule.is.is_empty() { None } else { reply.pointer(&rule.at) };
                let key = dotted(&rule.at) + &value.map(|value| format!(": {value}")).unwrap_or_default();
                let says = format!("{} does not read `{key}` from {}.", self.profile.contract.name, self.event);
                wants.push(Wanted {
                    obstacle: Some(Obstacle::new(Cause::ReplyNotUnderstood, says)),
                    ..self.by_key(rule, reply)
                });
            }
        }
        wants.retain(|wanted| wanted.intent != Intent::Context || !wanted.text.is_empty());
        wants
    }

    fn in_malformed(&self, why: &str, readable: &Value, is_plain_context: bool) -> Vec<Wanted> {
        let mut wants = self.in_reply(readable);
        for wanted in &mut wants {
            wanted.obstacle = Some(Obstacle::new(Cause::ReplyNotUnderstood, why.to_owned()));
            // Here it may all arrive as it is.
            if wanted.intent == Intent::Context && is_plain_context {
                wanted.text.clone_from(&self.end.stdout);
            }
        }
        wants
    }

    fn by_key(&self, rule: &KeyRule, reply: &Value) -> Wanted {
        let text = match rule.means {
            Intent::Context => text_at(reply, Some(&rule.at)),
            Intent::Rewrite => None,
            _ => text_at(reply, rule.reason.as_deref()).or_else(|| self.stray_reason(reply)),
        };
        let input = reply.pointer(&rule.at).cloned().unwrap_or_default();
        Wanted {
            intent: rule.means,
            channel: Channel::Key(rule.at.clone()),
            text: text.unwrap_or_default(),
            input,
            obstacle: None,
        }
    }

    fn stray_reason(&self, reply: &Value) -> Option<String> {
        self.profile.habits.reasons.iter().find_map(|pointer| text_at(reply, Some(pointer)))
    }

    fn by_exit_code(&self, reply: Option<&Value>) -> Option<Wanted> {
        let code = self.end.exit?;
        let mut rules = self.rules().blocking_exits.iter().filter(|rule| self.target.is_in(&rule.versions));
        let blocks = rules.any(|rule| {
            rule.code == code && rule.on.contains(&self.kind) && rule.except.iter().all(|name| name != self.event)
        });
        if !blocks && code != self.profile.habits.blocking_exit {
            return None;
        }
        let on_stdout = reply.map_or(Some(self.end.stdout.clone()), |reply| self.stray_reason(reply));
        let text =
            if self.end.stderr.trim().is_empty() { on_stdout.unwrap_or_default() } else { self.end.stderr.clone() };
        let mut wanted =
            Wanted { intent: Intent::Block, channel: Channel::ExitCode, text, input: Value::Null, obstacle: None };
        wanted.obstacle = if blocks {
            self.pitfall(&wanted, reply, true)
        } else {
            let says = format!("On {}, exit {code} blocks nothing in {}.", self.event, self.profile.contract.name);
            Some(Obstacle::new(Cause::BlocksNothing, says))
        };
        Some(wanted)
    }

    fn pitfall(&self, wanted: &Wanted, reply: Option<&Value>, has_reason: bool) -> Option<Obstacle> {
        let unread = reply.map(|reply| self.unread_keys(reply)).unwrap_or_default();
        let attempt = Asking {
            channel: &wanted.channel,
            end: self.end,
            event: self.event,
            reply,
            has_reason,
            has_unread_key: !unread.is_empty(),
        };
        let pitfall = self.rules().pitfalls.iter().find(|pitfall| {
            (pitfall.voids.is_empty() || pitfall.voids.contains(&wanted.intent))
                && (pitfall.on.is_empty() || pitfall.on.contains(&self.kind))
                && self.target.is_in(&pitfall.versions)
                && attempt.is_in(&pitfall.when)
        })?;
        let keys = unread.iter().map(|key| format!("`{}`", dotted(key))).collect::<Vec<_>>().join(", ");
        let says = pitfall.says.replace("${unread_keys}", &keys);
        Some(Obstacle {
            cause: Cause::ReplyIgnored,
            says,
            change: pitfall.change.clone(),
            our_doing: pitfall.our_doing,
        })
    }

    fn unread_keys(&self, reply: &Value) -> Vec<String> {
        let rules = self.rules().keys.iter().filter(|rule| self.applies(rule));
        let of_rules = rules.flat_map(|rule| [&rule.at].into_iter().chain(&rule.reason));
        json::unread_keys(reply, "", &of_rules.chain(&self.rules().other_keys).collect::<Vec<_>>())
    }

    /// A reply of which nothing is read, or with an unread key that holds a sentence or a refusal, or stands in an envelope. One that only lets a call pass, in
    /// whichever runtime's way, has the effect that it was meant to have.
    fn keys_meant_for_someone(&self, reply: &Value) -> Vec<String> {
        let habits = &self.profile.habits;
        let is_a_pass = habits.keys.iter().any(|rule| reply.pointer(&rule.at).is_some());
        let unread = self.unread_keys(reply);
        let nothing_is_read = unread == json::unread_keys(reply, "", &[]);
        let is_sentence = |key: &String| text_at(reply, Some(key)).is_some_and(|text| text.trim().contains(' '));
        let is_in_envelope = |key: &String| key.matches('/').count() > 1;
        let is_its_reason =
            |key: &String| is_a_pass && habits.reasons.contains(key) && key.to_lowercase().ends_with("reason");
        let is_a_refusal =
            |key: &String| text_at(reply, Some(key)).is_some_and(|word| ["block", "deny"].contains(&word.as_str()));
        let meant = |key: &&String| {
            ((nothing_is_read || is_in_envelope(key)) && !is_a_pass)
                || (is_sentence(key) && !is_its_reason(key))
                || is_a_refusal(key)
        };
        unread.iter().filter(meant).map(|key| dotted(key)).collect()
    }
}

fn text_at(reply: &Value, pointer: Option<&str>) -> Option<String> {
    reply.pointer(pointer?)?.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}
