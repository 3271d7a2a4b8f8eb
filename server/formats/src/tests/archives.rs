//! gzip, zip and tar, and bombs made of them.

use std::io::{Cursor, Write};

use crate::{Limits, ReadError, unpack};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.add_directory("folder/", zip::write::SimpleFileOptions::default()).unwrap();
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    archive.append_link(&mut link, "link.xml", "elsewhere.xml").unwrap();
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

/// `name=content` for each file.
fn open(bytes: &[u8], limits: &Limits) -> Result<Vec<String>, ReadError> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    let mut files = Vec::new();
    let outcome = unpack(file.path(), "upload.gz", limits, |name, path| {
        files.push(format!("{name}={}", std::fs::read_to_string(path)?));
        Ok(())
    });
    assert!(outcome.is_ok() || files.is_empty());
    outcome.map(|()| files)
}

#[test]
fn content_tells_the_packing_and_archives_may_nest() {
    let limits = Limits::default();
    assert_eq!(open(b"plain", &limits).unwrap(), ["upload.gz=plain"]);
    assert_eq!(open(&[gzip(b"one"), gzip(b"two")].concat(), &limits).unwrap(), ["upload=onetwo"]);
    let inner = gzip(&tar(&[("a/b.xml.gz", &gzip(b"deep"))]));
    assert_eq!(
        open(&zip(&[("../up.xml", b"x"), ("in.tgz", &inner)]), &limits).unwrap(),
        ["../up.xml=x", "in.tgz/a/b.xml=deep"]
    );
}

#[test]
fn a_bomb_is_refused_before_any_file_is_given() {
    let limits = Limits { max_report_bytes: 1000, max_archive_files: 5, ..Limits::default() };
    let files = |count: usize, size: usize| tar(&vec![("a", &vec![b'x'; size][..]); count]);
    assert_eq!(open(&files(4, 1000), &limits).unwrap().len(), 4);
    assert_eq!(open(&files(5, 1), &limits).unwrap().len(), 5);
    let long_names: Vec<_> = (0..20).map(|index| format!("{index:060000}")).collect();
    for (bomb, cause) in [
        (gzip(&[b'x'; 1001]), "1000 bytes"),
        (zip(&[("a", b"x"), ("b", &[b'x'; 1001])]), "1000 bytes"),
        (gzip(&files(5, 1000)), "4000 bytes"),
        (files(6, 1), "5 files"),
        (zip(&long_names.iter().map(|name| (name.as_str(), &b""[..])).collect::<Vec<_>>()), "lacks its end, or"),
        (gzip(&gzip(&gzip(&gzip(b"x")))), "nested"),
    ] {
        assert!(matches!(open(&bomb, &limits), Err(ReadError::PastLimit(said)) if said.contains(cause)), "{cause}");
    }
}

#[test]
fn a_damaged_archive_gives_nothing() {
    let members: [(&str, &[u8]); 2] = [("a", b"x"), ("b", &[b'y'; 4000])];
    let endless_name = tar(&[(&"n".repeat(2 << 20), b"x")]);
    let halves = [zip(&members), tar(&members), gzip(&tar(&members))].map(|whole| whole[..whole.len() / 2].to_vec());
    for damaged in halves.iter().chain([&endless_name]) {
        assert!(matches!(open(damaged, &Limits::default()), Err(ReadError::Damaged(_))));
    }
}
