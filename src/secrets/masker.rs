//! Finds secrets in a text, also where they are quoted, wrapped, coloured or cut, and puts stars in their place.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::disguises;
use super::values::{has_letters_and_digits, secret_parts};
use crate::text::CUT;

const MASK: &str = "***";
/// So many letters and digits in a row from a key give it away, wherever they stand.
const TELLING_PIECE: usize = 12;
/// Beside a cut, a shorter piece is more likely the end of an ordinary word.
const SHORTEST_CUT_PIECE: usize = 3;
/// A secret that is shorter, or a mere word, counts only where it stands alone.
const SHORTEST_INSIDE_A_WORD: usize = 8;

/// What wrapping, joining lines and colouring add or take away.
static FILLER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[\d;]*[mK]|[\s\x00]+").expect("the pattern is fixed"));

#[derive(Default)]
pub struct Masker {
    /// Each disguise of each secret, without filler.
    forms: HashSet<String>,
    pieces: HashSet<Vec<u8>>,
}

/// A text without its filler.
struct Squeezed {
    text: String,
    /// Where each of its bytes was.
    origins: Vec<usize>,
}

impl Masker {
    pub fn add(&mut self, name: &str, value: &str) {
        for part in secret_parts(name, value) {
            let is_telling =
                |piece: &&[u8]| piece.iter().all(u8::is_ascii_alphanumeric) && has_letters_and_digits(piece);
            let runs = part.split(|letter: char| !letter.is_ascii_alphanumeric()).map(str::as_bytes);
            self.pieces.extend(runs.filter(is_telling).flat_map(|run| run.windows(TELLING_PIECE)).map(<[u8]>::to_vec));
            let forms = disguises::of(&part).into_iter().map(|form| Squeezed::of(&form).text);
            self.forms.extend(forms.filter(|form| !form.is_empty()));
        }
    }

    pub fn masked(&self, text: &str) -> String {
        if self.forms.is_empty() {
            return text.to_owned();
        }
        let squeezed = Squeezed::of(text);
        let mut found = self.whole(text, &squeezed);
        found.extend(self.in_pieces(&squeezed.text).chain(self.cut(&squeezed.text)).map(|at| squeezed.origin(at)));
        found.sort_by_key(|range| range.start);
        let (mut masked, mut done) = (String::new(), None);
        for range in found {
            if done.is_none_or(|done| range.start > done) {
                masked += &text[done.unwrap_or(0)..range.start];
                masked += MASK;
            }
            done = done.max(Some(range.end));
        }
        masked + &text[done.unwrap_or(0)..]
    }

    fn whole(&self, text: &str, squeezed: &Squeezed) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for form in &self.forms {
            let is_a_word = form.len() < SHORTEST_INSIDE_A_WORD || form.bytes().all(|byte| byte.is_ascii_lowercase());
            let places = occurrences(&squeezed.text, form).map(|start| squeezed.origin(start..start + form.len()));
            found.extend(places.filter(|place| !is_a_word || form.len() > TELLING_PIECE || stands_alone(text, place)));
        }
        found
    }

    fn in_pieces(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let windows = text.as_bytes().windows(TELLING_PIECE).enumerate();
        windows.filter(|(_, piece)| self.pieces.contains(*piece)).map(|(start, _)| start..start + TELLING_PIECE)
    }

    /// The judge and the confined job quote long output in part, which may leave a secret's start or its end.
    fn cut(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (start, _) in text.match_indices(CUT) {
            let end = start + CUT.len_utf8();
            for form in &self.forms {
                for (head, tail) in form.char_indices().map(|(middle, _)| form.split_at(middle)) {
                    if head.len() >= SHORTEST_CUT_PIECE && text[..start].ends_with(head) {
                        found.push(start - head.len()..start);
                    }
                    if tail.len() >= SHORTEST_CUT_PIECE && text[end..].starts_with(tail) {
                        found.push(end..end + tail.len());
                    }
                }
            }
        }
        found
    }
}

impl Squeezed {
    fn of(text: &str) -> Self {
        let (mut squeezed, mut start) = (Self { text: String::new(), origins: Vec::new() }, 0);
        for filler in FILLER.find_iter(text).map(|filler| filler.range()).chain(std::iter::once(text.len()..text.len()))
        {
            squeezed.text += &text[start..filler.start];
            squeezed.origins.extend(start..filler.start);
            start = filler.end;
        }
        squeezed
    }

    fn origin(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start]..self.origins[range.end - 1] + 1
    }
}

/// Unlike `match_indices`, it has those that overlap.
fn occurrences(text: &str, form: &str) -> impl Iterator<Item = usize> {
    let first_letter = form.chars().next().map_or(1, char::len_utf8);
    std::iter::successors(text.find(form), move |last| {
        Some(last + first_letter + text[last + first_letter..].find(form)?)
    })
}

/// An escaped line break, a colour or an option such as `-p` in front of it is no part of the word.
fn stands_alone(text: &str, place: &Range<usize>) -> bool {
    static IN_FRONT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(^|[^[:alnum:]]|\\[nrt]|%[[:xdigit:]]{2}|\[[\d;]*[mK]|\s-[a-zA-Z])$")
            .expect("the pattern is fixed")
    });
    IN_FRONT.is_match(&text[..place.start]) && !text[place.end..].starts_with(|next: char| next.is_ascii_alphanumeric())
}
