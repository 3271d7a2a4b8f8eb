//! Uploads that are compressed, archived or in a form.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{files_under, report, run_keys, text};
use crate::support::{Answer, Server, send};

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar_gz(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    gzip(archive.into_inner().unwrap())
}

pub fn form(files: &[(&str, String)]) -> Form {
    let part = |(name, content): &(&str, String)| Part::text(content.clone()).file_name(name.to_string());
    files.iter().fold(Form::new(), |form, file| form.part("file", part(file)))
}

pub fn send_form(server: &Server, project: &str, form: Form) -> Answer {
    send(server.request(Method::POST, &format!("projects/{project}/reports")).multipart(form))
}

fn names(entries: &Value) -> Vec<String> {
    entries.as_array().unwrap().iter().map(|entry| text(&entry["name"])).collect()
}

#[test]
fn a_compressed_report_is_the_same_report() {
    let server = Server::start();
    server.upload("ucx", report(1), "run=1");
    let encoded = |encoding, body| {
        send(server.request(Method::POST, "projects/ucx/reports?run=1").header("content-encoding", encoding).body(body))
    };
    assert_eq!(encoded("gzip", gzip(report(1))).status, 200);
    assert_eq!(encoded("gzip", gzip(zip(&[("a.xml", report(1))]))).status, 200);
    assert_eq!(server.try_upload("ucx", gzip(report(1)), "run=1&name=junit.xml.gz").status, 200);
    assert!(encoded("br", gzip(report(1))).refused(415).contains("gzip"));
}

#[test]
fn each_packing_gives_one_run_with_a_lane_a_file_and_passes_over_the_rest() {
    let server = Server::start();
    let files = [("nvlink.xml", report(1)), ("coverage.xml", "<coverage/>".into()), ("tcp.xml", report(2))];
    for (project, answer) in [
        ("zip", server.try_upload("zip", zip(&files), "")),
        ("tar", server.try_upload("tar", tar_gz(&files), "")),
        ("form", send_form(&server, "form", form(&files))),
    ] {
        assert_eq!(names(&answer.ok()["reports"]), ["nvlink.xml", "tcp.xml"]);
        assert_eq!(names(&answer.ok()["passed_over"]), ["coverage.xml"]);
        let runs = server.items(project, "runs", "");
        assert_eq!((runs.len(), &runs[0]["lanes"]), (1, &json!(["transport=nvlink", "transport=tcp"])));
    }
    assert_eq!(server.try_upload("zip", zip(&files), "").status, 200);
    assert_eq!(files_under(&server.data().join("scratch")), []);
}

#[test]
fn an_archives_name_and_its_members_ranks_count() {
    let server = Server::start();
    let receipt = server.upload("ucx", zip(&[("rank0.xml", report(1)), ("rank1.xml", report(1))]), "name=asan.zip");
    assert_eq!((&receipt["lane"], &receipt["reports"][1]["duplicate"]), (&json!("sanitizer=asan"), &json!(false)));
    assert_eq!(server.items("ucx", "runs", "")[0]["counts"]["passed"], 1);
}

#[test]
fn a_forms_fields_stand_in_for_the_query() {
    let server = Server::start();
    let fields = form(&[("a.xml", report(1))]).text("run", "7&8").text("label", "gpu=a100").text("label", "os=linux");
    let receipt = send_form(&server, "ucx", fields).ok();
    assert_eq!(json!([receipt["run"], receipt["lane"]]), json!(["7&8", "gpu=a100,os=linux"]));
}

#[test]
fn an_upload_without_any_report_is_refused() {
    let server = Server::start();
    let others = [("a.txt", "prose".into()), ("b.txt", "more".into())];
    assert!(server.try_upload("ucx", zip(&others), "").refused(422).contains("none of the 2 files"));
    assert!(server.try_upload("ucx", zip(&[]), "").refused(422).contains("no file"));
    assert!(send_form(&server, "ucx", Form::new().text("run", "1")).refused(422).contains("no file"));
    let whole = gzip(report(1));
    server.try_upload("ucx", &whole[..whole.len() / 2], "").refused(422);
    assert_eq!(run_keys(&server, "ucx"), [""; 0]);
}

#[test]
fn no_name_is_used_as_a_path() {
    let server = Server::start();
    server.upload("ucx", zip(&[("../../escaped.xml", report(1)), ("/escaped.xml", report(2))]), "run=../escaped");
    server.upload("ucx", report(3), "name=../../escaped.xml&label=a=../escaped&branch=../escaped");
    let files = files_under(server.scratch());
    assert!(files.len() > 3 && files.iter().all(|(path, _)| !path.to_string_lossy().contains("escaped")));
}
