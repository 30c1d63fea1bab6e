//! The laws of masking.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::masker::Masker;
use crate::text::excerpt;

fn masker(name: &str, value: &str) -> Masker {
    let mut masker = Masker::default();
    masker.add(name, value);
    masker
}

/// It shares no letter or digit with `ordinary()` or with an escape, so each one that is left is a leak.
fn secret() -> impl Strategy<Value = String> {
    "[G-Z]{3}[-_][G-Z]{4}([-_/+=@'\"\\\\$&< \né][G-Z]{1,20}){0,6}"
}

fn ordinary() -> impl Strategy<Value = String> {
    "[a-z ,.:\nü]{0,450}"
}

fn leaked(text: &str) -> usize {
    text.matches(|letter| matches!(letter, 'G'..='Z')).count()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_secret_goes_and_all_around_it_stays(secret in secret(), before in ordinary(), after in ordinary()) {
        let masker = masker("ANY", &secret);
        prop_assert_eq!(masker.masked(&format!("{before}{secret}{after}")), format!("{before}***{after}"));
        prop_assert_eq!(masker.masked(&before), before);
    }

    #[test]
    fn quoting_wrapping_and_colour_do_not_disguise_it(secret in secret(), width in 1..30usize) {
        let reply = json!({"reason": secret}).to_string();
        let letters: Vec<_> = secret.chars().collect();
        let rows: Vec<_> = letters.chunks(width).map(String::from_iter).collect();
        let traced = format!("+ KEY='{}'", secret.replace('\'', r"'\''")).replace("+ KEY", "+ key");
        let masker = masker("ANY", &secret);
        for text in [json!([reply]).to_string(), json!(traced).to_string(), reply, traced, rows.join("\r\n  "), rows.join("\x1b[1;31m")] {
            prop_assert_eq!(leaked(&masker.masked(&text)), 0, "{}", text);
        }
    }

    #[test]
    fn a_cut_leaves_two_letters_at_most(secret in secret(), before in 100..210usize, after in 100..210usize) {
        let masker = masker("ANY", &secret);
        for (before, after) in [(before, 400), (400, after)] {
            let text = masker.masked(&excerpt(&format!("{}{secret}{}", "x".repeat(before), "y".repeat(after))));
            prop_assert!(leaked(&text) <= 2, "{}", text);
        }
    }

    #[test]
    fn no_value_and_no_text_makes_it_panic(value in "[a1é…\\s\\x00%:/@\\x1b\\[m]{0,20}", text in "[a1é…\\s\\x00%\\x1b\\[m]{0,40}") {
        masker("KEY", &format!("x://u:{value}@h")).masked(&format!("{text}{value}{text}"));
        masker("KEY", &value).masked(&format!("{text}{value}{text}"));
    }
}

#[test]
fn plain_values_stay() {
    let plain = [
        "1",
        "true",
        "8080",
        "eu-1",
        "production",
        "PreToolUse",
        "20.11.1",
        "127.0.0.1",
        "http://localhost:3000/api/v1",
        "./scripts/hooks",
        "hooks/guard.sh",
        "${OTHER_NAME}",
        "----------",
        "",
    ];
    for value in plain {
        assert_eq!(masker("SETTING", value).masked(&format!("a {value} b")), format!("a {value} b"));
    }
    for (name, value) in [("USE_TOKEN", "false"), ("API_KEY", "1"), ("AUTH_PROVIDER", "github"), ("BYPASS", "always")] {
        assert_eq!(masker(name, value).masked(value), value);
    }
}

#[test]
fn a_password_is_masked_even_if_it_is_a_word_but_not_inside_another() {
    let masked = masker("DB_PASSWORD", "block").masked(r"block, blocked, unblock, a\nblock, sql -pblock");
    assert_eq!(masked, r"***, blocked, unblock, a\n***, sql -p***");
}

#[test]
fn parts_and_encodings_of_a_secret_are_masked() {
    let address = masker("DATABASE_URL", "postgres://app:made%40up@db.example/shop");
    assert_eq!(address.masked("app at db.example, with made@up"), "app at db.example, with ***");
    assert_eq!(masker("HEADER", "Bearer made-up-4711-x").masked("Bearer of made-up-4711-x"), "Bearer of ***");
    assert_eq!(masker("ID", "sk-madeUp4711madeUp0815").masked("ends in 4711madeUp0815."), "ends in ***.");
    assert_eq!(masker("ID", "mäde/up+key").masked(r"m%C3%A4de%2Fup%2Bkey, m\u00e4de/up+key"), "***, ***");
    for user in ["a", "ab", "abc"] {
        let login = STANDARD.encode(format!("{user}:made-up-password"));
        let masked = masker("ID", "made-up-password").masked(&login);
        assert!(masked.contains("***") && masked.len() < 14, "{masked}");
    }
}
