//! The copy that the tap keeps of what a hook prints.

use crate::evidence::HookEnd;

const MOST_BYTES: usize = 1 << 20;

/// Of one stream.
#[derive(Default)]
pub struct KeptOutput {
    bytes: Vec<u8>,
    is_clipped: bool,
}

impl KeptOutput {
    pub fn add(&mut self, bytes: &[u8]) {
        if self.bytes.len() < MOST_BYTES {
            self.bytes.extend_from_slice(bytes);
        } else {
            self.is_clipped = true;
        }
    }
}

pub fn added_to(end: HookEnd, stdout: &KeptOutput, stderr: &KeptOutput) -> HookEnd {
    HookEnd {
        stdout: String::from_utf8_lossy(&stdout.bytes).into_owned(),
        stderr: String::from_utf8_lossy(&stderr.bytes).into_owned(),
        clipped: stdout.is_clipped || stderr.is_clipped,
        ..end
    }
}
