//! The `tests` table: each test's names, written once, when a report first holds it.
//!
//! They stay in order of arrival, so that today's tests share few row groups with those of long ago.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use polars_core::prelude::*;
use serde::{Deserialize, Serialize};
use testledger_formats::{Entry, Parsed};
use testledger_model::TestId;

use super::lookup::{NameIndex, Tests};
use super::{Columns, Effort, File, reader, slices};
use crate::Result;

/// A lookup by id decodes one row group.
const ROW_GROUP_ROWS: usize = 8 << 10;
const COLUMNS: [&str; 6] = ["test", "class", "name", "variant", "suite", "file"];
const TEXT_COLUMNS: [&str; 5] = ["class", "name", "variant", "suite", "file"];

/// One file of the table. It is read when a page first needs a name, and never by an upload.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct NameFile {
    pub file: File,
    #[serde(skip)]
    loaded: OnceLock<Arc<NameIndex>>,
}

impl NameFile {
    fn new(file: File) -> Arc<Self> {
        Arc::new(Self { file, loaded: OnceLock::new() })
    }
}

fn frame<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Result<DataFrame> {
    let mut ids = Vec::new();
    let mut texts = TEXT_COLUMNS.map(|name| StringChunkedBuilder::new(name.into(), 0));
    for entry in entries {
        ids.push(entry.test.0);
        let values = [Some(entry.class), Some(entry.name), Some(entry.variant), Some(entry.suite), entry.file];
        texts.iter_mut().zip(values).for_each(|(column, value)| column.append_option(value));
    }
    let ids = Int64Chunked::from_vec("test".into(), ids).into_column();
    let columns = std::iter::once(ids).chain(texts.map(|column| column.finish().into_column())).collect();
    Ok(DataFrame::new_infer_height(columns)?)
}

impl Columns {
    /// Writes the names of the tests that are not `known`, if there are any, and adds them to it.
    /// The first report that has a test names it. After an error, `known` is of no use.
    pub fn write_names(&self, read: &[&Parsed], known: &mut HashSet<TestId>) -> Result<Option<Arc<NameFile>>> {
        if known.is_empty() {
            known.reserve(read.iter().map(|parsed| parsed.results().len()).max().unwrap_or(0));
        }
        let mut new = Vec::new();
        for parsed in read {
            let unknown = parsed.tests().enumerate().filter(|(_, test)| known.insert(*test));
            new.extend(unknown.map(|(position, _)| (parsed, position)));
        }
        if new.is_empty() {
            return Ok(None);
        }
        let groups = new
            .chunks(ROW_GROUP_ROWS)
            .map(|group| frame(group.iter().map(|(parsed, position)| parsed.result(*position))));
        let file = self.write_groups("tests", groups, new.len(), Effort::Quick)?;
        Ok(Some(NameFile::new(file)))
    }

    /// One file with the names in `pieces`, less those of `dropped`.
    pub fn merge_names(&self, pieces: &[Arc<NameFile>], dropped: &HashSet<TestId>) -> Result<Arc<NameFile>> {
        let mut names = self.read(pieces.iter().map(|piece| &piece.file), &COLUMNS)?;
        if !dropped.is_empty() {
            names = reader::filter(&names, "test", |test| !dropped.contains(&TestId(test)))?;
        }
        let file = self.write_groups("tests", slices(&names, ROW_GROUP_ROWS), names.height(), Effort::Thorough)?;
        Ok(NameFile::new(file))
    }

    pub fn known_tests(&self, files: &[Arc<NameFile>]) -> Result<HashSet<TestId>> {
        let mut known = HashSet::default();
        for names in files {
            let frame = self.read([&names.file], &["test"])?;
            known.extend(frame.column("test")?.i64()?.into_no_null_iter().map(TestId));
        }
        Ok(known)
    }

    pub fn tests(&self, files: &[Arc<NameFile>]) -> Result<Tests> {
        let load = |names: &Arc<NameFile>| {
            if let Some(tests) = names.loaded.get() {
                return Ok(tests.clone());
            }
            let tests = NameIndex::of(self.open(&names.file)?)?;
            Ok(names.loaded.get_or_init(|| Arc::new(tests)).clone())
        };
        files.iter().map(load).collect::<Result<_>>().map(Tests)
    }
}
