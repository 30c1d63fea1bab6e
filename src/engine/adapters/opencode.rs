//! OpenCode, whose config must list our plugins, and have its permission rules in a certain order.

use serde_json::{Value, json};

use super::adapter::{Adapter, Invocation};
use super::context::{Context, MADE_UP_KEY};
use super::hook_config;
use crate::launch_plan::Turn;
use crate::problem::Result;

const CONFIG: &str = "${launch}/opencode.json";
const SWITCHED_OFF: [&str; 5] = [
    "DISABLE_MODELS_FETCH",
    "DISABLE_DEFAULT_PLUGINS",
    "DISABLE_LSP_DOWNLOAD",
    "DISABLE_CLAUDE_CODE",
    "DISABLE_EXTERNAL_SKILLS",
];

pub struct OpenCode;

impl Adapter for OpenCode {
    fn configure(&self, context: &Context) -> Result<Invocation> {
        let (plan, places) = (context.plan, context.places);
        let plugins = hook_config::write_scripts(context)?.into_iter();
        let listed: Vec<_> = plugins.filter(|(hook, _)| hook.source == "flag").map(|(_, path)| path).collect();
        let mut config = json!({
            "plugin": listed,
            "permission": permissions(&plan.setup.grants),
            "autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
        });
        let mut invocation = Invocation::default();
        invocation.args(["run", "--format", "json", "--title", "probe"]);
        // A fork has the same variables under its own name.
        let variable = |name: &str| format!("{}_{name}", context.contract.package.program.to_uppercase());
        invocation.env([(variable("CONFIG"), places.text(CONFIG).as_str()), (variable("DISABLE_AUTOUPDATE"), "1")]);
        if let Some(origin) = context.model_origin {
            let model = plan.setup.model.as_deref().unwrap_or("scripted");
            let scripted = json!({
                "model": format!("probe/{model}"),
                "enabled_providers": ["probe"],
                "provider": {"probe": {
                    "npm": "@ai-sdk/openai-compatible",
                    "models": {model: {"limit": {"context": 100_000, "output": 4000}}},
                    "options": {"baseURL": format!("{origin}/v1"), "apiKey": MADE_UP_KEY},
                }},
            });
            json_patch::merge(&mut config, &scripted);
            invocation.env(SWITCHED_OFF.map(|name| (variable(name), "1")));
            // Start-up waits for an npm install, which the model's 404 ends at once.
            if !plan.may_use_network {
                invocation.env([("npm_config_registry", format!("{origin}/npm/"))]);
            }
            invocation.env([("AWS_EC2_METADATA_DISABLED", "true"), ("METADATA_SERVER_DETECTION", "none")]);
        } else {
            invocation.args(plan.setup.model.iter().map(|model| format!("--model={model}")));
        }
        places.write(CONFIG, format!("{:#}", context.with_case_settings(config)))?;
        Ok(invocation)
    }

    fn arguments(&self, _context: &Context, mut arguments: Vec<String>, turn: &Turn) -> Vec<String> {
        arguments.extend(turn.resume.then(|| "--continue".to_owned()));
        arguments.extend(["--".to_owned(), turn.prompt.clone()]);
        arguments
    }
}

/// Grants are `PERMISSION PATTERN`. The last rule that matches wins, so each list starts with its refusal.
fn permissions(grants: &[String]) -> Value {
    let mut permissions = json!({"bash": {"*": "deny"}, "edit": {"*": "deny"}, "webfetch": "deny"});
    for (permission, pattern) in grants.iter().filter_map(|grant| grant.split_once(' ')) {
        json_patch::merge(&mut permissions, &json!({permission: {pattern: "allow"}}));
    }
    permissions
}
