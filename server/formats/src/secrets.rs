//! Recognises properties that look like secrets, so that pages do not show them. The original keeps them.

use std::sync::LazyLock;

use regex::Regex;

pub const MASK: &str = "••••••••";

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?i)secret|passw(or)?d|passphrase|credential|(api|access|private|signing|license)[-_. ]?key";
    Regex::new(names).expect("a fixed pattern")
});

/// Words that also name measurements, as in `time_to_first_token`.
static DOUBTFUL_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?i)token([^a-z]|$)|(^|[^a-z])(auth|authorization|cookie|pat|pass)([^a-z]|$)|[^a-z](key|pwd)$";
    Regex::new(names).expect("a fixed pattern")
});

static SECRET_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let values = r"(?x)
        \b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|pypi-|sk-|sk_live_)[\w-]{20}
        | \b(AKIA|ASIA)[0-9A-Z]{16}
        | \beyJ[\w-]+\.eyJ
        | \b(Bearer|Basic)\s[\w+/.=-]{16}
        | PRIVATE\sKEY-----
        | ://[^/\s:@]*:[^/\s@]+@
        | (?i:password|secret|token|api_?key)=[^\s&;]{6}";
    Regex::new(values).expect("a fixed pattern")
});

pub fn is_secret(name: &str, value: &str) -> bool {
    let is_measurement = value.trim().parse::<f64>().is_ok();
    !value.is_empty()
        && (SECRET_NAME.is_match(name)
            || (!is_measurement && DOUBTFUL_NAME.is_match(name))
            || SECRET_VALUE.is_match(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_or_by_value() {
        let github = format!("ghp_{}", "x".repeat(36));
        for (name, value) in [
            ("env.CI_JOB_TOKEN", "abc"),
            ("accessToken", "abc"),
            ("db.password", "123456"),
            ("AWS_SECRET_ACCESS_KEY", "abc"),
            ("apiKey", "abc"),
            ("SSH_KEY", "abc"),
            ("Authorization", "abc"),
            ("remote", "https://ci:hunter2@example.com/repo"),
            ("sun.java.command", "Main -Dpassword=hunter2"),
            ("note", &github),
        ] {
            assert!(is_secret(name, value), "{name}");
        }
    }

    #[test]
    fn measurements_and_ordinary_values_are_shown() {
        for (name, value) in [
            ("tokens_per_second", "1234.5"),
            ("time_to_first_token", "0.2"),
            ("tokenizer", "bpe"),
            ("author", "ci"),
            ("PWD", "/src"),
            ("path", "/usr/bin"),
            ("url", "https://example.com:8080/a@b"),
        ] {
            assert!(!is_secret(name, value), "{name}");
        }
    }
}
