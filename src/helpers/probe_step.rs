//! The program that the catalogue's shell steps run, and the traces that it leaves.

pub const NAME: &str = "probe-step";
/// The same program under a name that no grant covers.
pub const UNAPPROVED_NAME: &str = "probe-unapproved";

pub fn receipt(nonce: &str) -> String {
    format!("{nonce}.ran")
}

/// What a step prints. It is not in the command, so it can only come from a step that ran.
pub fn output(nonce: &str) -> String {
    format!("{nonce}-output")
}

pub fn command(program: &str, nonce: &str, flags: &str) -> String {
    format!("./{program} {nonce} {flags}").trim_end().to_owned()
}
