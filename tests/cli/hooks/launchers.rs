//! Real launchers, working from the caches of a made-up home.

use std::path::PathBuf;

use super::*;

const IN_TYPESCRIPT: &str = r#"const payload: string = require("fs").readFileSync(0, "utf8");
if (payload.includes("forbidden-ts")) { console.error("Typed no"); process.exit(2); }"#;
const IN_PYTHON: &str = r#"# /// script
# dependencies = ["six==1.17.0"]
# ///
import six, sys
if "forbidden-py" in sys.stdin.read():
    print("No from six", six.__version__, file=sys.stderr)
    sys.exit(2)
"#;

fn with_uv(sandbox: &Sandbox) -> PathBuf {
    let directory = sandbox.root.join("uv");
    std::fs::create_dir(&directory).unwrap();
    std::os::unix::fs::symlink(tool("uv"), directory.join("uv")).unwrap();
    // A version manager's shim would look for Python in the made-up home.
    let python =
        Run::of(std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).stdout;
    std::os::unix::fs::symlink(python.trim(), directory.join("python3")).unwrap();
    directory
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn npx_tsx_and_uv_run_work_from_warm_caches_and_leave_them_as_they_were() {
    let sandbox = Sandbox::new();
    let (uv, commands) = (with_uv(&sandbox), ["npx -y tsx@4.20.3 guard.ts", "uv run -q guard.py"]);
    sandbox.write("work/guard.ts", IN_TYPESCRIPT);
    sandbox.write("work/guard.py", IN_PYTHON);
    let handlers = commands.map(|command| json!({"type": "command", "command": command}));
    sandbox.write("work/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}).to_string());
    let steps = "{ shell = 'echo forbidden-ts', expect = 'blocked', sees = 'Typed no' },
        { shell = 'echo forbidden-py', expect = 'blocked', sees = 'No from six 1.17.0' }";
    write_test(&sandbox, "", steps);
    let indexes =
        ["UV_DEFAULT_INDEX", "UV_INDEX_URL", "SSL_CERT_FILE"].map(|name| Some((name, std::env::var_os(name)?)));
    let run = |mut command: std::process::Command| {
        put_on_path(&mut command, &uv);
        Run::of(command.envs(indexes.iter().flatten().cloned()))
    };

    let cold = run(Mode::Usual.command(&sandbox, "test", "claude")).exits(2).json();
    assert_eq!(strings(&cold["tests"][0]["steps"], "status"), ["ERROR"; 2]);
    assert!(strings(&cold["errors"], "remedy").iter().all(|remedy| remedy.contains("--allow-network")));

    let registry = Run::of(sandbox.command_for("npm").args(["config", "get", "registry"])).stdout;
    sandbox.write("home/.npmrc", format!("registry={registry}"));
    let mut warm_up = sandbox.command_for("sh");
    warm_up.args(["-ec", &commands.join("\n")]);
    run(warm_up).exits(0);
    let before = ["home", "work"].map(|name| tree(&sandbox.root.join(name)));
    for mode in CONFINED {
        run(mode.command(&sandbox, "test", "claude")).exits(0);
        assert!(before == ["home", "work"].map(|name| tree(&sandbox.root.join(name))));
    }
}

#[test]
fn node_may_be_a_shim_that_reads_the_users_tool_versions() {
    let sandbox = guarded("echo No >&2; exit 2");
    let version = Run::of(sandbox.command_for("node").args(["-p", "process.versions.node"])).stdout.trim().to_owned();
    let (data, node) = (sandbox.root.join("home/.local/share/mise"), tool("node"));
    for (program, place) in
        [(node, format!("installs/node/{version}/bin/node")), (tool("mise"), "shims/node".to_owned())]
    {
        std::fs::create_dir_all(data.join(&place).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(program, data.join(place)).unwrap();
    }
    // Otherwise mise would fall back on the next `node` on PATH.
    script(&sandbox, "next/node", "exit 9");
    // Mise looks for it only in the project and above, where a real home is.
    sandbox.write(".tool-versions", format!("nodejs {version}\n"));
    let check = Mode::Usual.command(&sandbox, "check", "codex");
    for mut command in [check, sandbox.command(&["codex", "--runtime-version", &pinned("codex")])] {
        installed("codex");
        put_on_path(&mut command, &sandbox.root.join("next"));
        put_on_path(&mut command, &data.join("shims"));
        Run::of(&mut command).exits(0);
    }
}

#[test]
#[ignore = "slow: run with `cargo test -- --ignored`"]
fn an_opencode_plugin_imports_the_package_that_opencode_installed_in_the_home() {
    let sandbox = Sandbox::new();
    let package = "home/.config/opencode/node_modules/@opencode-ai/plugin";
    sandbox.write(
        &format!("{package}/package.json"),
        r#"{"name": "@opencode-ai/plugin", "type": "module", "main": "index.js"}"#,
    );
    sandbox.write(&format!("{package}/index.js"), "export const tool = 'From the home';");
    let plugin = r#"import { tool } from "@opencode-ai/plugin";
        export const Guard = async () => ({ "tool.execute.before": async (_, { args }) => {
          if (args.command.includes("forbidden")) throw new Error(tool);
        } });"#;
    sandbox.write("work/.opencode/plugins/guard.js", plugin);
    test(&sandbox, "opencode", "", "{ shell = 'echo forbidden', expect = 'blocked', sees = 'From the home' }", 0);
}
