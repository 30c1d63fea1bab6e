# shellcheck shell=bash
# Digests that the Action's scripts and the release workflow share.

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi | cut -d ' ' -f 1
}

# Of the names and the content of all that the executable is built from, in the current directory.
source_digest() {
  local file files=()
  while IFS= read -r file; do files+=("$file"); done < <(find Cargo.toml Cargo.lock build.rs contracts src -type f | LC_ALL=C sort)
  { printf '%s\n' "${files[@]}" && sha256 "${files[@]}"; } | sha256
}
