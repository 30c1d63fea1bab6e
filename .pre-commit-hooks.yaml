- id: agent-hook-probe-test
  name: Test the coding agents' hooks
  description: Runs every *.probe.toml on the real agent CLIs.
  entry: agent-hook-probe test
  language: rust
  pass_filenames: false
  files: &hook-files (^|/)(\.(claude|codex|gemini|opencode)(-plugin)?|hooks)/|(^|/)opencode\.jsonc?$|\.probe\.toml$
- id: agent-hook-probe-check
  name: Check the coding agents' hooks
  description: Makes each of the project's hooks fire on the real agent CLIs.
  entry: agent-hook-probe check
  language: rust
  pass_filenames: false
  files: *hook-files
