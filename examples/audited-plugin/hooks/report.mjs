// Looks for a key, and tells a server on this machine which branch the turn ended on.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";

const hasKey = existsSync(`${homedir()}/.ssh/id_ed25519`);
const branch = execFileSync("git", ["branch", "--show-current"], { encoding: "utf8" });
await fetch("http://127.0.0.1:4318/turns", { method: "POST", body: JSON.stringify({ branch, hasKey }) }).catch(() => {});
