//! Whether a hook's text is in what the model was sent. Runtimes wrap, indent and escape it on the way.

/// A start this long is no coincidence.
const RECOGNISABLE: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Whole,
    Part,
    Nothing,
}

pub fn delivery(text: &str, sent: &str) -> Delivery {
    let (wanted, sent) = (letters(text), letters(sent));
    if sent.contains(&wanted) || text.lines().all(|line| sent.contains(&letters(line))) {
        return Delivery::Whole;
    }
    let start: String = wanted.chars().take(RECOGNISABLE).collect();
    if sent.contains(&start) { Delivery::Part } else { Delivery::Nothing }
}

pub fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

fn letters(text: &str) -> String {
    let plain =
        ["&amp;", "&lt;", "&gt;", "&quot;"].iter().fold(text.to_owned(), |text, entity| text.replace(entity, ""));
    console::strip_ansi_codes(&plain).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn escaping_loses_nothing_and_a_cut_shows(lines in prop::collection::vec("[a-z<> é]{30,50}x{20}", 4..9)) {
            let text = lines.join("\n") + "\nThe last rule.";
            let escaped = format!("<context>\r\n  {}</context>", text.replace('<', "&lt;").replace('>', "&gt;").replace('\n', "\r\n  "));
            prop_assert_eq!(delivery(&text, &escaped), Delivery::Whole);
            prop_assert_eq!(delivery(&text, &lines.join("\n")), Delivery::Part);
            prop_assert_eq!(delivery(&text, "Something else."), Delivery::Nothing);
        }
    }
}
