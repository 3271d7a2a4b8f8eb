//! Uploads over a network that fails, throttles, proxies and signs its own certificates.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use flate2::read::GzDecoder;
use tempfile::TempDir;

use super::mock::Mock;
use super::{assert_says, offline, passing, testledger, write};
use crate::support::{Ran, Server, Suite, run};

fn upload(url: &str, flags: &str, variables: &[(&str, &str)]) -> Ran {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "junit.xml", passing("a"));
    let arguments = format!("upload junit.xml --project ring --url {url} {flags}");
    run(offline(folder.path(), arguments.trim_end()).envs(variables.iter().copied()))
}

#[test]
fn the_same_compressed_body_is_sent_until_it_is_taken() {
    let mock = Mock::answering(&["", "502 Bad Gateway", "201 Created"]);
    let output = upload(&format!("{}/ledger/", mock.url), "", &[("TESTLEDGER_TOKEN", "secret\n")]).ok();
    assert_eq!(output, format!("Stored 1 report: 1 passed\n{}/ledger/projects/ring/run?run=7\n", mock.url));
    let requests = mock.requests();
    assert_eq!(requests.len(), 3);
    for request in requests {
        assert_says(
            &request.head,
            &["post /ledger/api/v1/projects/ring/reports?name=junit.xml", "authorization: bearer secret"],
        );
        let mut report = String::new();
        GzDecoder::new(&request.body[..]).read_to_string(&mut report).unwrap();
        assert_eq!(report, passing("a"));
    }
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let mock = Mock::answering(&["429 Too Many Requests\r\nRetry-After: 2", "201 Created"]);
    upload(&mock.url, "", &[]).ok();
    let requests = mock.requests();
    assert!(requests[1].arrived - requests[0].arrived >= Duration::from_secs(2));
}

#[test]
fn what_will_not_get_better_is_not_retried() {
    for (answer, message) in [
        ("401 Unauthorized", "TESTLEDGER_TOKEN"),
        ("301 Moved Permanently\r\nLocation: /elsewhere", "redirects to /elsewhere"),
        ("503 Service Unavailable\r\nRetry-After: 86400", "answered 503"),
        ("200 OK", "did not answer as testledger does"),
    ] {
        let mock = Mock::answering(&[answer, "201 Created"]);
        let ran = upload(&mock.url, "", &[]);
        assert_eq!((ran.code, mock.requests().len()), (2, 1), "{answer}");
        assert_says(&ran.stderr, &["1 of 1 report not stored", message]);
    }
}

#[test]
fn a_refusal_that_comes_before_the_last_byte_is_still_told() {
    let server = Server::start_with(&["--max-report-size", "1kB"]);
    let noise: String = std::iter::repeat_with(fastrand::alphanumeric).take(12 << 20).collect();
    write(
        server.scratch(),
        "junit.xml",
        Suite::new().case("a", 1.0, &format!("<system-out>{noise}</system-out>")).xml(),
    );
    let ran = testledger(&server, "upload junit.xml --retries 0");
    assert_eq!(ran.code, 2);
    assert_says(&ran.stderr, &["refused junit.xml", "413"]);
}

#[test]
fn soft_fail_forgives_an_outage_but_not_a_missing_report() {
    let mock = Mock::answering(&[]);
    assert_eq!(upload(&mock.url, "--retries 1", &[]).code, 2);
    assert_eq!(mock.requests().len(), 2);
    let forgiven = upload(&mock.url, "--retries 0 --soft-fail", &[]);
    assert_eq!((forgiven.code, &*forgiven.stdout), (0, ""));
    assert_says(&forgiven.stderr, &["warning: 1 of 1 report not stored", "cannot reach"]);
    assert_eq!(upload(&mock.url, "--retries 0 --soft-fail missing.xml", &[]).code, 2);
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    let (server, proxy) = (Mock::answering(&["201 Created"]), Mock::answering(&["201 Created"]));
    upload(&server.url, "", &[("http_proxy", &proxy.url)]).ok();
    assert!(proxy.requests()[0].head.starts_with(&format!("post {}/api/v1/", server.url)));
    assert!(server.requests().is_empty());
    upload(&server.url, "", &[("http_proxy", &proxy.url), ("NO_PROXY", "127.0.0.1")]).ok();
    assert_eq!((server.requests().len(), proxy.requests().len()), (1, 0));
}

#[test]
#[ignore = "needs openssl"]
fn a_private_authority_is_trusted_once_it_is_named() {
    let folder = TempDir::new().unwrap();
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command.args(arguments.split(' ')).current_dir(&folder);
        command
    };
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    run(&mut openssl(&format!("{certificate} -subj /CN=authority -keyout authority.key -out authority.pem"))).ok();
    let signed =
        "-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    run(&mut openssl(&format!("{certificate} -subj /CN=server -keyout server.key -out server.pem {signed}"))).ok();
    let mut server = openssl("s_server -www -accept 127.0.0.1:0 -cert server.pem -key server.key");
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| line.strip_prefix("ACCEPT ").map(String::from)).unwrap();

    let review = || offline(folder.path(), &format!("review --project ring --url https://{address}"));
    let untrusted = run(&mut review());
    let trusted =
        [run(review().args(["--ca-file", "authority.pem"])), run(review().env("SSL_CERT_FILE", "authority.pem"))];
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(untrusted.code, 2);
    assert!(untrusted.stderr.contains("--ca-file") && !untrusted.stderr.contains("retry"), "{}", untrusted.stderr);
    for ran in trusted {
        assert_says(&ran.ok(), &["s_server"]);
    }
}
