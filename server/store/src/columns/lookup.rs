//! Finds a test's names by its id. Only the ids are read at once, and a name when it is first asked for, so that the
//! tests of long ago cost next to nothing.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use polars_core::utils::arrow::array::Utf8ViewArray;
use testledger_model::{Spelling, Test, TestId};

use super::reader::OpenFile;
use crate::Result;

/// The names of every test that a project has seen.
#[derive(Default)]
pub struct Tests(pub(super) Vec<Arc<NameIndex>>);

/// One file of the `tests` table.
pub(super) struct NameIndex {
    file: OpenFile,
    places: HashMap<TestId, Place>,
    groups: Vec<RowGroup>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    group: u32,
    row: u32,
}

/// Each part is decoded when it is first needed.
#[derive(Default)]
struct RowGroup {
    ids: Vec<TestId>,
    spellings: OnceLock<[Utf8ViewArray; 2]>,
    /// Variant, suite and file.
    others: OnceLock<[Utf8ViewArray; 3]>,
    functions: OnceLock<Vec<Option<TestId>>>,
    tests: OnceLock<Vec<OnceLock<Box<Test>>>>,
}

impl Tests {
    /// The test stays in memory, so this is for the few that a verdict or a page is about.
    pub fn get(&self, id: TestId) -> Option<&Test> {
        self.find(id).map(|(index, place)| index.test(place))
    }

    /// Unlike [`Self::get`], it keeps no copy.
    pub fn copy(&self, id: TestId) -> Option<Test> {
        self.find(id).map(|(index, place)| index.copy(place))
    }

    /// It keeps no copy either.
    pub fn spelling(&self, id: TestId) -> Option<Spelling<'_>> {
        self.find(id).map(|(index, place)| index.spelling(place))
    }

    /// As [`Spelling::function_id`], without reading the name again.
    pub fn function_id(&self, id: TestId) -> Option<TestId> {
        self.find(id).and_then(|(index, place)| index.function_id(place))
    }

    /// Sorts by a key that is made from each item's names, and then by id. Names are read in their stored order,
    /// since reading a million in any other waits for memory each time.
    pub fn sort_by_spelling<'a, Item, Key: Ord>(
        &'a self,
        items: &mut Vec<Item>,
        test_of: impl Fn(&Item) -> TestId,
        key: impl Fn(&Item, Option<Spelling<'a>>) -> Key,
    ) {
        let mut placed: Vec<_> = items.drain(..).map(|item| (self.find(test_of(&item)), item)).collect();
        placed.sort_unstable_by_key(|(found, _)| found.map(|(index, place)| (std::ptr::from_ref(index), place)));
        let keyed = |(found, item): (Option<(&'a NameIndex, Place)>, Item)| {
            ((key(&item, found.map(|(index, place)| index.spelling(place))), test_of(&item)), item)
        };
        let mut keyed: Vec<_> = placed.into_iter().map(keyed).collect();
        keyed.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        items.extend(keyed.into_iter().map(|(_, item)| item));
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Test> {
        self.places().map(|(index, place)| index.test(place))
    }

    /// In no particular order.
    pub fn spellings(&self) -> impl Iterator<Item = (TestId, Spelling<'_>)> {
        self.places().map(|(index, place)| (index.id(place), index.spelling(place)))
    }

    fn find(&self, id: TestId) -> Option<(&NameIndex, Place)> {
        self.0.iter().find_map(|index| Some((index.as_ref(), *index.places.get(&id)?)))
    }

    fn places(&self) -> impl Iterator<Item = (&NameIndex, Place)> {
        self.0.iter().flat_map(|index| {
            let rows = |(group, own): (u32, &RowGroup)| (0..own.ids.len() as u32).map(move |row| Place { group, row });
            (0..).zip(&index.groups).flat_map(rows).map(|place| (index.as_ref(), place))
        })
    }
}

impl NameIndex {
    pub fn of(file: OpenFile) -> Result<Self> {
        let mut groups = Vec::new();
        for group in 0..file.row_groups() {
            let ids =
                file.read(group, &["test"], None)?.column("test")?.i64()?.into_no_null_iter().map(TestId).collect();
            groups.push(RowGroup { ids, ..RowGroup::default() });
        }
        let mut places = HashMap::default();
        places.reserve(groups.iter().map(|group| group.ids.len()).sum());
        for (group, own) in (0..).zip(&groups) {
            places.extend((0..).zip(&own.ids).map(|(row, id)| (*id, Place { group, row })));
        }
        Ok(Self { file, places, groups })
    }

    fn id(&self, Place { group, row }: Place) -> TestId {
        self.groups[group as usize].ids[row as usize]
    }

    fn spelling(&self, Place { group, row }: Place) -> Spelling<'_> {
        let columns = self.groups[group as usize].spellings.get_or_init(|| self.decode(group, ["class", "name"]));
        let [class, name] = columns.each_ref().map(|column| column.get(row as usize).unwrap_or_default());
        Spelling { class, name }
    }

    fn function_id(&self, Place { group, row }: Place) -> Option<TestId> {
        let own = &self.groups[group as usize];
        let of_row = |row| self.spelling(Place { group, row }).function_id();
        own.functions.get_or_init(|| (0..own.ids.len() as u32).map(of_row).collect())[row as usize]
    }

    fn test(&self, place: Place) -> &Test {
        let group = &self.groups[place.group as usize];
        let tests = group.tests.get_or_init(|| group.ids.iter().map(|_| OnceLock::new()).collect());
        tests[place.row as usize].get_or_init(|| Box::new(self.copy(place)))
    }

    fn copy(&self, place: Place) -> Test {
        let Spelling { class, name } = self.spelling(place);
        let others = &self.groups[place.group as usize].others;
        let others = others.get_or_init(|| self.decode(place.group, ["variant", "suite", "file"]));
        let [variant, suite, file] = others.each_ref().map(|column| column.get(place.row as usize));
        Test {
            id: self.id(place),
            class: class.into(),
            name: name.into(),
            variant: variant.unwrap_or_default().into(),
            suite: suite.unwrap_or_default().into(),
            file: file.map(Into::into),
        }
    }

    fn decode<const N: usize>(&self, group: u32, columns: [&str; N]) -> [Utf8ViewArray; N] {
        let decode = |name: &str| -> Result<Utf8ViewArray> {
            let mut frame = self.file.read(group as usize, &[name], None)?;
            Ok(frame.rechunk_mut().column(name)?.str()?.downcast_as_array().clone())
        };
        columns.map(|name| decode(name).expect("the file's bytes are those that were written, as its checksum shows"))
    }
}
