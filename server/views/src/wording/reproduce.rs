//! The command that runs one test as CI did, for pytest, GoogleTest and CTest.

use testledger_analysis::coverage::labelled_ranks;
use testledger_formats::rank_in_name;
use testledger_formats::secrets::MASK;
use testledger_formats::seeds::{Seeder, Seeds};
use testledger_formats::spelling::{CTEST_COMMENT, OMISSION, ctest_name, escape_for_cmake, googletest_name, node_id};
use testledger_model::{Lane, ReportSummary, Sanitizer, Test};
use testledger_store::Tests;

/// A file with one of these words is named as a report, and not after its program.
const REPORT_WORDS: [&str; 6] = ["junit", "xunit", "report", "reports", "result", "results"];
/// Words that name no program by themselves.
const GENERIC_WORDS: [&str; 8] = ["gtest", "googletest", "test", "tests", "detail", "output", "out", "console"];
const WORD_SEPARATORS: [char; 3] = ['-', '_', '.'];
/// What GoogleTest reads as part of a filter's syntax. It has no way to escape them.
const FILTER_SYNTAX: [char; 4] = ['*', '?', ':', '-'];

pub(crate) struct Circumstances<'a> {
    pub test: &'a Test,
    /// Of the project, which a filter must not catch.
    pub all_tests: &'a Tests,
    pub report: &'a ReportSummary,
    pub lane: &'a Lane,
    pub order: Order<'a>,
    pub seeds: Seeds,
    /// `KEY=VALUE` of those that no known flag sets.
    pub other_seeds: Vec<String>,
    pub sanitizer: Option<Sanitizer>,
    pub ranks: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order<'a> {
    Alone,
    /// It fails after this polluter. Only pytest's reports show one.
    After(&'a Test),
    /// It passes alone, and its polluter is not known.
    AmongAll,
}

#[derive(Default)]
pub(crate) struct Recipe {
    pub command: Option<String>,
    pub notes: Vec<String>,
}

/// A runner's part of the command. Its words are quoted already.
#[derive(Default)]
struct Launch {
    variables: Vec<String>,
    command: String,
    /// The runner starts each test as a process of its own, with its ranks.
    starts_processes: bool,
    notes: Vec<String>,
}

pub(crate) fn recipe(known: &Circumstances<'_>) -> Recipe {
    let Launch { mut variables, command, starts_processes, mut notes } = match known.report.runner.as_deref() {
        Some("pytest") => pytest(known),
        Some("googletest") => googletest(known),
        Some("ctest") => ctest(known),
        _ => return Recipe::default(),
    };
    let mut starters = Vec::new();
    match (known.ranks, labelled_ranks(known.lane)) {
        _ if starts_processes => {}
        (ranks @ 2.., _) => {
            starters.push(format!("mpirun -n {ranks}"));
            notes.push("Its reports do not name their launcher, so mpirun is assumed.".into());
        }
        (0, Some(labelled @ 2..)) => {
            notes
                .push(format!("No report has a rank. If the lane's {labelled} counts ranks, put a launcher in front."));
        }
        _ => {}
    }
    let build_with = |flag: &str| format!("It needs a build with -fsanitize={flag}.");
    match known.sanitizer {
        None => {}
        Some(tool @ (Sanitizer::Memcheck | Sanitizer::Racecheck | Sanitizer::Initcheck | Sanitizer::Synccheck)) => {
            starters
                .push(format!("compute-sanitizer --tool {} --target-processes all --error-exitcode 1", tool.as_str()));
        }
        Some(Sanitizer::Valgrind) => {
            let children = if starts_processes { " --trace-children=yes" } else { "" };
            starters.push(format!("valgrind --leak-check=full --error-exitcode=1{children}"));
        }
        Some(Sanitizer::Asan) => notes.push(build_with("address")),
        Some(Sanitizer::Tsan) => notes.push(build_with("thread")),
        Some(Sanitizer::Msan) => notes.push(build_with("memory")),
        Some(Sanitizer::Ubsan) => {
            variables.push("UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1".into());
            notes.push(build_with("undefined"));
        }
    }
    match known.order {
        Order::After(polluter) => notes.push(format!("It runs {} first, the likeliest polluter.", polluter.name)),
        Order::AmongAll => notes.push("It runs the whole suite, since the test passes alone.".into()),
        Order::Alone if known.test.name.contains(is_unwritable) || !known.test.variant.is_empty() => {
            notes.push("Its name does not tell it apart, so its namesakes run too.".into());
        }
        Order::Alone => {}
    }
    if !known.other_seeds.is_empty() {
        notes
            .push(format!("The report also records {}, which the command does not set.", known.other_seeds.join(", ")));
    }
    Recipe { command: Some([variables, starters, vec![command]].concat().join(" ")), notes }
}

impl Circumstances<'_> {
    /// In the order in which they are to run. None for the whole suite.
    fn selected(&self) -> Vec<&Test> {
        match self.order {
            Order::Alone => vec![self.test],
            Order::After(polluter) => vec![polluter, self.test],
            Order::AmongAll => Vec::new(),
        }
    }
}

fn pytest(known: &Circumstances<'_>) -> Launch {
    let seed = |seeder| known.seeds.get(&seeder);
    let mut words = vec!["python3 -m pytest".to_owned()];
    words.extend(seed(Seeder::PytestRandomly).map(|seed| format!("--randomly-seed={seed}")));
    match known.order {
        Order::Alone => {}
        // Either plugin would shuffle the two. pytest-randomly does so as soon as it is installed.
        Order::After(_) => {
            let keep_order = seed(Seeder::PytestRandomly).map_or("-p no:randomly", |_| "--randomly-dont-reorganize");
            words.push(keep_order.into());
            words.extend(seed(Seeder::PytestRandomOrder).map(|_| "--random-order-bucket=none".into()));
        }
        Order::AmongAll => {
            words.extend(seed(Seeder::PytestRandomOrderBucket).map(|name| format!("--random-order-bucket={name}")));
            words.extend(seed(Seeder::PytestRandomOrder).map(|seed| format!("--random-order-seed={seed}")));
        }
    }
    words.extend(known.selected().into_iter().map(|test| quoted(&pytest_argument(test))));
    Launch {
        variables: Vec::from_iter(seed(Seeder::PythonHash).map(|seed| format!("PYTHONHASHSEED={seed}"))),
        command: words.join(" "),
        notes: vec!["Run it in pytest's root directory.".into()],
        ..Launch::default()
    }
}

fn pytest_argument(test: &Test) -> String {
    // A module that could not be collected is reported without a class, and so takes its suite's name.
    let argument = if test.class == "pytest" {
        format!("{}.py", test.name.replace('.', "/"))
    } else if test.name.contains(is_unwritable) {
        node_id(&Test { name: test.name.split('[').next().unwrap_or_default().into(), ..test.clone() })
    } else {
        node_id(test)
    };
    // pytest would take it for an option, or for a file of them.
    if argument.starts_with(['-', '@']) { format!("./{argument}") } else { argument }
}

fn googletest(known: &Circumstances<'_>) -> Launch {
    let (program, note) = match program(known.report, known.lane) {
        Some(name) => (quoted(&format!("./{name}")), "The program's name is taken from its report's."),
        None => {
            (r#""$TEST_PROGRAM""#.into(), "Set TEST_PROGRAM to the program's path, which its report does not give.")
        }
    };
    let mut words = vec![program];
    if known.order != Order::AmongAll {
        words.push(format!("--gtest_filter={}", quoted(&googletest_filter(&known.selected(), known.all_tests))));
    }
    let mut notes = vec![note.to_owned()];
    if let Some(seed) = known.seeds.get(&Seeder::GoogleTest) {
        words.push(format!("--gtest_shuffle --gtest_random_seed={seed}"));
        if known.order != Order::AmongAll {
            notes.push("If it passes alone, leave out the filter to repeat the run's order.".into());
        }
    }
    Launch { command: words.join(" "), notes, ..Launch::default() }
}

/// `--gtest_output=xml:FOLDER/` names the report after the program, and so do most people.
fn program<'a>(report: &'a ReportSummary, lane: &Lane) -> Option<&'a str> {
    let mut name = report.program.as_deref()?.rsplit(['/', '\\']).next()?.trim_end_matches(".log");
    if rank_in_name(name).is_some() {
        name = name[..name.to_ascii_lowercase().rfind("rank")?].trim_end_matches(WORD_SEPARATORS);
    }
    let stem = |word: &str| word.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_ascii_lowercase();
    let stems: Vec<String> = name.split(WORD_SEPARATORS).map(stem).collect();
    let names_report = stems.iter().any(|word| REPORT_WORDS.contains(&word.as_str()));
    let is_telling = stems.iter().any(|word| !word.is_empty() && !GENERIC_WORDS.contains(&word.as_str()));
    // `ring-asan.xml` may be of `ring` or of `ring-asan`.
    let is_label = |word: &str| lane.labels().any(|(_, value)| value.eq_ignore_ascii_case(word));
    let names_lane = !Lane::from_file_name(name).is_default() || name.split(WORD_SEPARATORS).skip(1).any(is_label);
    (is_telling && !names_report && !names_lane).then_some(name)
}

/// `?` stands for a letter that cannot be written, and the other tests that it would then catch are left out again.
fn googletest_filter(selected: &[&Test], all_tests: &Tests) -> String {
    let names: Vec<_> = selected.iter().copied().map(googletest_name).collect();
    let pattern = |name: &String| name.replace(FILTER_SYNTAX, "?").replace(is_unwritable, "*");
    let patterns: Vec<_> = names.iter().map(pattern).collect();
    let catches = |pattern: &str, name: &str| {
        pattern.len() == name.len() && pattern.bytes().zip(name.bytes()).all(|(own, other)| own == b'?' || own == other)
    };
    let mut caught = Vec::new();
    for wide in patterns.iter().filter(|pattern| pattern.contains('?')) {
        let others = all_tests.iter().map(googletest_name).filter(|other| catches(wide, other));
        let others = others.map(|other| pattern(&other));
        caught.extend(others.filter(|other| !names.iter().any(|name| catches(other, name))));
    }
    caught.sort();
    if caught.is_empty() { patterns.join(":") } else { format!("{}-{}", patterns.join(":"), caught.join(":")) }
}

fn ctest(known: &Circumstances<'_>) -> Launch {
    let mut command = "ctest --output-on-failure --no-tests=error".to_owned();
    if known.order != Order::AmongAll {
        let name = escape_for_cmake(&ctest_name(known.test)).replace(is_unwritable, ".*");
        let comment = if known.test.class == known.test.name { "" } else { CTEST_COMMENT };
        command += &format!(" -R {}", quoted(&format!("^{name}{comment}$")));
    }
    Launch { command, starts_processes: true, notes: vec!["Run it in the build folder.".into()], ..Launch::default() }
}

fn is_unwritable(letter: char) -> bool {
    letter == OMISSION || MASK.contains(letter) || letter.is_control()
}

/// One word for a POSIX shell.
fn quoted(word: &str) -> String {
    let word = word.replace(char::is_control, " ");
    let safe = shlex::try_quote(&word).expect("only a NUL cannot be quoted").into_owned();
    // shlex mixes three kinds of quotes in one regular expression, which nobody can read.
    if safe == word || word.contains('\'') { safe } else { format!("'{word}'") }
}
