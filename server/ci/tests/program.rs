//! What the binary holds, and what it must do without.

use std::process::{Command, Output};

use clap::Subcommand;

fn client(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_testledger-ci"));
    command.args(arguments).env_clear();
    command
}

fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn nothing_of_the_server_or_the_dashboard_is_compiled() {
    let tree = "tree --locked --package testledger-ci --edges normal,build --prefix none";
    let tree = printed(Command::new(env!("CARGO")).args(tree.split(' ')));
    assert!(tree.contains("\nquick-xml "), "{tree}");
    let heavy = ["polars", "sled", "axum", "leptos", "wasm-bindgen", "testledger ", "testledger-app "];
    let found: Vec<_> = tree.lines().filter(|line| heavy.iter().any(|name| line.starts_with(name))).collect();
    assert!(found.is_empty(), "{found:?}");
}

/// The server's own test shows that it adds only the commands that open a store.
#[test]
fn every_command_that_needs_no_store_is_there_and_names_no_other_program() {
    let mut commands = vec![(vec![], testledger_client::Command::augment_subcommands(clap::Command::new("")))];
    while let Some((path, parent)) = commands.pop() {
        for command in parent.get_subcommands() {
            let path: Vec<String> = [path.clone(), vec![command.get_name().to_owned()]].concat();
            let help = printed(client(&[]).args(&path).arg("--help"));
            assert!(help.contains(&format!("Usage: testledger-ci {}", path.join(" "))), "{help}");
            assert!(!help.contains("`testledger "), "{help}");
            commands.push((path, command.clone()));
        }
    }
}

#[test]
fn completions_and_the_manual_are_its_own() {
    let completions = printed(&mut client(&["completions", "fish"]));
    assert!(completions.contains("complete -c testledger-ci ") && !completions.contains("\"rebuild\""));
    assert!(printed(&mut client(&["man"])).contains(".TH testledger-ci 1"));
}

#[test]
fn an_error_is_named_and_exits_2() {
    let output = client(&["inspect", "no-such-report.xml"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.starts_with("error: ") && message.contains("no-such-report.xml"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_reader_that_has_gone_gets_no_message() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = client(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(2), &b""[..]));
}
