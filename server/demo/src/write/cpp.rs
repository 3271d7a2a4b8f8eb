//! The C++ suite, as GoogleTest and as CTest report it. A skip without a reason is a disabled test.

use quick_xml::escape::escape;

use crate::story::{Case, Event};

pub(super) fn googletest(cases: &[Case]) -> String {
    let case = |Case { test, event, seconds, .. }: &Case| {
        let (prefix, status, result) = match event {
            Event::Skipped(_) => ("DISABLED_", "notrun", "suppressed"),
            _ => ("", "run", "completed"),
        };
        format!(
            "<testcase name=\"{prefix}{}\" file=\"{}\" status=\"{status}\" result=\"{result}\" time=\"{seconds:.3}\" \
             classname=\"{}\"/>\n",
            test.name,
            test.file(),
            test.class
        )
    };
    let suite = |cases: &[Case]| {
        format!(
            "<testsuite name=\"{}\">\n{}</testsuite>\n",
            cases[0].test.class,
            cases.iter().map(case).collect::<String>()
        )
    };
    let suites: String = cases.chunk_by(|left, right| left.test.class == right.test.class).map(suite).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"AllTests\">\n{suites}</testsuites>\n")
}

pub(super) fn ctest(cases: &[Case]) -> String {
    let case = |Case { test, event, seconds, output, .. }: &Case| {
        let name = format!("{}.{}", test.class, test.name);
        let printed = format!("[ RUN      ] {name}\n{}", output.as_deref().unwrap_or_default());
        let (status, child, printed) = match event {
            Event::Skipped("") => ("disabled", "", "Disabled".into()),
            Event::Skipped(reason) => (
                "notrun",
                "<skipped message=\"SKIP_REGULAR_EXPRESSION_MATCHED\"/>",
                format!("{printed}{}: Skipped\n{reason}\n[  SKIPPED ] {name}\n", test.location()),
            ),
            Event::Failed(_) => ("fail", "<failure message=\"Failed\"/>", printed),
            _ => ("run", "", format!("{printed}[       OK ] {name}\n")),
        };
        format!(
            "<testcase name=\"{name}\" classname=\"{name}\" time=\"{seconds:.3}\" status=\"{status}\">{child}\
             <system-out>{}</system-out></testcase>\n",
            escape(printed)
        )
    };
    let body: String = cases.iter().map(case).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"asan\">\n{body}</testsuite>\n")
}
