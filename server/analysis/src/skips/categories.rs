//! Sorts skip reasons into categories, by a project's rules and then the default ones.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use testledger_model::SkipCategory::{self, *};

const MAX_RULES: usize = 200;
const MAX_PATTERN_BYTES: usize = 1000;
/// Of one compiled pattern.
const MAX_COMPILED_BYTES: usize = 1 << 20;

/// In the order in which they are tried: the more specific cause comes first.
pub const DEFAULT_RULES: [(SkipCategory, &str); 9] = [
    (Unexplained, r"^\W*(skip|skipped|skipping|ignored|pending|unconditional skip|no reason( given)?)?\W*$"),
    (Sanitizer, r"saniti[sz]er|valgrind|\b((a|t|m|l|ub|hwa)san|(mem|race|init|sync)check)\b"),
    (Quarantined, r"quarantin|flak(y|e|i)|intermittent|unstable|sporadic|non-?deterministic"),
    (Disabled, r"^\W*(temporarily )?disabled"),
    (
        Hardware,
        r"compute capability|\bsm_?\d+|\b(needs?|requires?|at least|only|found) \d+ (\w+ )?(gpu|device|node|core|cpu|rank|proc)",
    ),
    (Version, r"version|[<>]=? ?v?\d+\.\d|\d\.\d+\+|\b(too old|or (newer|later|higher)|(newer|older) than)\b"),
    (
        Hardware,
        r"\b(gpus?|cpus?|tpus?|cuda|rocm|devices?|hardware|nvlink|nvswitch|infiniband|ib|rdma|numa|avx\w*|arm(64)?|aarch64|x86\w*|hopper|ampere|blackwell|[ahbv][12]00|memory|peer access|p2p)\b",
    ),
    (
        Dependency,
        r"could not import|no module named|importerror|not (installed|available|found|built|enabled|compiled)|unavailable|missing|built without|\b(requires?|required|needs?)\b",
    ),
    (
        Disabled,
        r"disabled|\b(todo|fixme|wip|broken|hangs?|crash(es)?|known (bug|issue|failure))\b|not (yet )?implemented|excluded|deselected|(skip|deny|block) ?list|test configuration",
    ),
];

static DEFAULTS: LazyLock<Categories> = LazyLock::new(|| Categories::new(&DEFAULT_RULES).expect("the rules are fixed"));

static ISSUE: LazyLock<Regex> = LazyLock::new(|| {
    let address = r"https?://[^\s)>]+/(?:issues?|pull|bugs?|browse|merge_requests)/[\w-]+";
    Regex::new(&[address, r"(?:[\w.-]+/[\w.-]+)?#\d+\b", r"\b(?:gh|GH|[A-Z]{2,10})-\d{2,}\b"].join("|"))
        .expect("the expression is fixed")
});

/// Spelt like an issue's key, and common in reasons.
const NOT_ISSUES: [&str; 8] = ["UTF-", "SHA-", "AVX-", "ISO-", "CUDA-", "GCC-", "IEEE-", "SM-"];

/// A project's rules, compiled.
#[derive(Debug, Clone, Default)]
pub struct Categories(Vec<(Regex, SkipCategory)>);

/// Why a project's rules cannot be used. Rules count from 1.
#[derive(Debug)]
pub enum BadRules {
    TooMany { most: usize },
    PatternLength { rule: usize, most_bytes: usize },
    PatternSyntax { rule: usize, cause: regex::Error },
}

impl Categories {
    pub fn new(rules: &[(SkipCategory, &str)]) -> Result<Self, BadRules> {
        if rules.len() > MAX_RULES {
            return Err(BadRules::TooMany { most: MAX_RULES });
        }
        let mut compiled = Vec::new();
        for (rule, &(category, pattern)) in (1..).zip(rules) {
            if pattern.is_empty() || pattern.len() > MAX_PATTERN_BYTES {
                return Err(BadRules::PatternLength { rule, most_bytes: MAX_PATTERN_BYTES });
            }
            let pattern = RegexBuilder::new(pattern).case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build();
            compiled.push((pattern.map_err(|cause| BadRules::PatternSyntax { rule, cause })?, category));
        }
        Ok(Self(compiled))
    }

    pub fn of(&self, reason: &str) -> SkipCategory {
        let mut rules = self.0.iter().chain(&DEFAULTS.0);
        rules.find(|(pattern, _)| pattern.is_match(reason)).map_or(Other, |(_, category)| *category)
    }
}

pub fn cited_issues(reason: &str) -> Vec<String> {
    let found = ISSUE.find_iter(reason).map(|issue| issue.as_str());
    found.filter(|issue| !NOT_ISSUES.iter().any(|prefix| issue.starts_with(prefix))).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_rules_sort_common_reasons() {
        for (reason, category) in [
            ("", Unexplained),
            ("Skipped", Unexplained),
            ("needs 2 GPUs, found 0", Hardware),
            ("needs NVLink", Hardware),
            ("requires compute capability >= 8.0", Hardware),
            ("AM only supported in UCX >= 1.11", Version),
            ("requires CUDA 12.2 or newer", Version),
            ("could not import 'cupy': No module named 'cupy'", Dependency),
            ("too slow under a sanitizer", Sanitizer),
            ("flaky on GPUs, see #12", Quarantined),
            ("disabled until the GPU allocator rewrite lands", Disabled),
            ("hangs at exit", Disabled),
            ("covered by the nightly job", Other),
        ] {
            assert_eq!(Categories::default().of(reason), category, "{reason:?}");
        }
    }

    #[test]
    fn a_projects_rule_comes_first() {
        assert_eq!(Categories::new(&[(Disabled, "nvlink")]).unwrap().of("needs NVLink"), Disabled);
    }

    #[test]
    fn issues_are_found_in_each_spelling() {
        let reason = "see https://example.org/a/b/issues/7, org/lib#45 and (#9); HPC-1234 needs AVX-512";
        assert_eq!(cited_issues(reason), ["https://example.org/a/b/issues/7", "org/lib#45", "#9", "HPC-1234"]);
    }
}
