//! "Did you mean ...?"

/// The candidate that is most like `word`, whatever the case.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness =
        |candidate: &str| strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// The same, but only if `word` is a slip of the finger or an ending away from it.
pub fn misspelt<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let is_close = |candidate: &&str| {
        let shares_a_stem =
            word.len().min(candidate.len()) >= 4 && (word.starts_with(candidate) || candidate.starts_with(&word));
        shares_a_stem || strsim::damerau_levenshtein(&word, candidate) <= (word.chars().count() / 3).max(1)
    };
    nearest(&word, candidates.into_iter().filter(is_close))
}

/// Splits serde's message about an unknown key or value into the fault, and advice with the valid names.
pub fn with_valid_names(message: &str) -> Option<(&str, String)> {
    if !message.starts_with("unknown ") {
        return None;
    }
    let (fault, _) = message.split_once(", expected")?;
    // serde quotes the unknown word first, and then those that it expected.
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let (word, valid) = quoted.split_first()?;
    let guess = misspelt(word, valid.iter().copied()).map(|name| format!("Did you mean `{name}`? "));
    Some((fault, format!("{}The valid names are {}.", guess.unwrap_or_default(), valid.join(", "))))
}
