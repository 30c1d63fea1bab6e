//! Reads the text of an `apply_patch` call as a write or an edit for each of its parts.

use crate::spec::step::StepKeys;

/// None for a patch that deletes or moves a file, which no step does.
pub fn steps(patch: &str) -> Option<Vec<StepKeys>> {
    let mut steps = Vec::new();
    for part in format!("\n{}", patch.trim_end()).split("\n*** ").skip(1) {
        let (heading, body) = part.split_once('\n').unwrap_or((part, ""));
        match heading.split_once(": ") {
            Some(("Add File", path)) => {
                let text = lines_marked(body, '+') + "\n";
                steps.push(StepKeys { write: Some(path.to_owned()), text: Some(text), ..StepKeys::default() });
            }
            Some(("Update File", path)) => {
                for hunk in format!("\n{body}").split("\n@@").filter(|hunk| hunk.contains('\n')) {
                    let hunk = hunk.split_once('\n')?.1;
                    let (old, new) = (Some(lines_marked(hunk, '-')), Some(lines_marked(hunk, '+')));
                    steps.push(StepKeys { edit: Some(path.to_owned()), old, new, ..StepKeys::default() });
                }
            }
            Some(_) => return None,
            None => {}
        }
    }
    Some(steps).filter(|steps| !steps.is_empty())
}

/// With the unchanged lines around them.
fn lines_marked(hunk: &str, mark: char) -> String {
    let kept = hunk.lines().filter_map(|line| line.strip_prefix([mark, ' ']).or(line.is_empty().then_some(line)));
    kept.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_and_hunk_is_a_step() {
        let patch = "*** Begin Patch\n*** Add File: a\n+one\n+\n*** Update File: b\n@@ fn x\n keep\n-old\n+new\n@@\n-2\n+3\n*** End Patch\n";
        let found = steps(patch).unwrap().into_iter().map(|step| toml::Value::try_from(step).unwrap());
        let wanted = [
            r#"write = "a"
text = "one\n\n""#,
            r#"edit = "b"
old = "keep\nold"
new = "keep\nnew""#,
            "edit = 'b'\nold = '2'\nnew = '3'",
        ];
        assert!(found.eq(wanted.map(|text| toml::Value::Table(text.parse().unwrap()))));
        assert!(steps("*** Begin Patch\n*** Delete File: a\n*** End Patch").is_none());
    }
}
