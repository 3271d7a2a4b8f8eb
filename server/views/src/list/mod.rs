//! Searches, filters, sorts and pages any list, so that only one page of it is ever made into wire items.

mod download;
mod fold;
mod paging;
mod search;
mod sort;

use std::any::Any;
use std::cell::OnceCell;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use testledger_api::{Filter, Fold, Page};
use testledger_model::{Spelling, Test, TestId};
use testledger_store::Tests;

pub(crate) use self::download::ItemSink;
pub(crate) use self::paging::Paging;
use self::search::Word;
pub(crate) use self::sort::{SortKey, reading_order};
use crate::cache::Fingerprint;
use crate::window::given;
use crate::{Error, Result, Scope, loading};

type Load<'a, Row> = Box<dyn Fn() -> Result<Arc<Vec<Row>>> + 'a>;
type TestsOf<'a, Row> = Box<dyn Fn(&Row, &mut dyn FnMut(TestId) -> bool) -> bool + 'a>;
type TestOf<'a, Row> = Box<dyn Fn(&Row) -> TestId + 'a>;
type Says<'a, Row> = Box<dyn Fn(&Row, &Test) -> Fingerprint + 'a>;
type IsFound<'a, Row> = Box<dyn Fn(&Row) -> bool + 'a>;
type TextOf<'a, Row> = Box<dyn Fn(&Row) -> String + 'a>;
type IsOfKind<'a, Row> = Box<dyn Fn(&Row, &str) -> bool + 'a>;
type KeyOf<'a, Row> = Box<dyn Fn(&Row, &Tests) -> SortKey + 'a>;

/// A list's rows in their default order, and what the filter may ask of them.
pub(crate) struct List<'a, Row> {
    scope: &'a Scope,
    name: Fingerprint,
    /// Called only for a page that is not cached.
    load: Load<'a, Row>,
    rows: OnceCell<Arc<Vec<Row>>>,
    any_test: Option<TestsOf<'a, Row>>,
    test: Option<TestOf<'a, Row>>,
    says: Option<Says<'a, Row>>,
    text: Option<TextOf<'a, Row>>,
    is_found: Option<IsFound<'a, Row>>,
    kinds: Option<(Vec<&'a str>, IsOfKind<'a, Row>)>,
    sort_fields: Vec<(&'static str, KeyOf<'a, Row>)>,
    note: Option<String>,
    is_selected: bool,
}

impl Scope {
    /// Pages are cached under `name` and the whole filter, so `name` must hold whatever else the rows depend on.
    pub(crate) fn list<'a, Row: 'a>(&'a self, name: impl Hash, rows: impl Into<Arc<Vec<Row>>>) -> List<'a, Row> {
        let rows = rows.into();
        List::new(self, Fingerprint::of(name), Box::new(move || Ok(rows.clone())))
    }

    /// As [`Self::list`], but a page stays quick when its rows are too many to keep.
    pub(crate) fn list_of<'a, Row>(
        &'a self,
        name: impl Hash,
        rows: impl Fn() -> Result<Arc<Vec<Row>>> + 'a,
    ) -> List<'a, Row> {
        List::new(self, Fingerprint::of(name), Box::new(rows))
    }

    /// As [`Self::list_of`] some [`Self::cached_rows`].
    pub(crate) fn long_list<'a, Row: Any + Send + Sync>(
        &'a self,
        name: impl Hash,
        rows: impl Fn() -> Result<Vec<Row>> + 'a,
    ) -> List<'a, Row> {
        let name = Fingerprint::of(name);
        List::new(self, name, Box::new(move || self.cached_rows(name, &rows)))
    }

    /// The parts of the filter that pick out some of a list's rows, for a cache's key.
    pub(crate) fn narrowing(&self) -> impl Hash + Copy {
        let Filter { search, class, function, owner, tag, kind, .. } = &self.filter;
        (search, class, function, owner, tag, kind)
    }

    /// Without its [`Self::narrowing`], for rows that were made of those that it picked.
    #[must_use]
    pub(crate) fn unnarrowed(&self) -> Self {
        let mut scope = self.clone();
        let Filter { search, class, function, owner, tag, kind, .. } = &mut scope.filter;
        [search, class, function, owner, tag, kind].into_iter().for_each(|part| *part = None);
        scope
    }
}

impl<'a, Row> List<'a, Row> {
    fn new(scope: &'a Scope, name: Fingerprint, load: Load<'a, Row>) -> Self {
        let rows = OnceCell::new();
        Self {
            scope,
            name,
            load,
            rows,
            any_test: None,
            test: None,
            says: None,
            text: None,
            is_found: None,
            kinds: None,
            sort_fields: Vec::new(),
            note: None,
            is_selected: false,
        }
    }

    /// Each row is about one test: it can be searched and sorted by its names, and filtered by owner and tag.
    pub(crate) fn test(mut self, test: impl Fn(&Row) -> TestId + Copy + 'a) -> Self {
        let by = |names: fn(Spelling<'_>) -> [&str; 2]| -> KeyOf<'a, Row> {
            Box::new(move |row, tests| tests.spelling(test(row)).map(|test| names(test).join("\0")).into())
        };
        self.sort_fields.push(("name", by(|test| [test.name, test.class])));
        self.sort_fields.push(("class", by(|test| [test.class, test.name])));
        self.test = Some(Box::new(test));
        self.any_test(move |row, wanted| wanted(test(row)))
    }

    /// Lets `fold` merge the rows of a function's parameters, where they agree in all that this hashes.
    pub(crate) fn fold_by(self, says: impl Fn(&Row, &Test) -> Fingerprint + 'a) -> Self {
        Self { says: Some(Box::new(says)), ..self }
    }

    /// Each row is about several tests, and stays if any is wanted: `|row, wanted| row.tests.iter().copied().any(wanted)`.
    pub(crate) fn any_test(self, any: impl Fn(&Row, &mut dyn FnMut(TestId) -> bool) -> bool + 'a) -> Self {
        Self { any_test: Some(Box::new(any)), ..self }
    }

    /// The rows are those of the owner and the tag already, so one that has no test stays.
    pub(crate) fn already_selected(self) -> Self {
        Self { is_selected: true, ..self }
    }

    /// What `search` looks in, beside the names of the row's tests.
    pub(crate) fn text(self, text: impl Fn(&Row) -> String + 'a) -> Self {
        Self { text: Some(Box::new(text)), ..self }
    }

    /// The rows that `search` names as a whole, though they lack its words.
    pub(crate) fn also_found(self, is_found: impl Fn(&Row) -> bool + 'a) -> Self {
        Self { is_found: Some(Box::new(is_found)), ..self }
    }

    /// The values that `kind` may take, and whether a row is of one.
    pub(crate) fn kinds(self, kinds: &[&'a str], is_of_kind: impl Fn(&Row, &str) -> bool + 'a) -> Self {
        Self { kinds: Some((kinds.to_vec(), Box::new(is_of_kind))), ..self }
    }

    /// A field that `sort` may name. Ties keep the default order.
    pub(crate) fn sort<K: Into<SortKey>>(mut self, field: &'static str, key: impl Fn(&Row) -> K + 'a) -> Self {
        self.sort_fields.push((field, Box::new(move |row, _| key(row).into())));
        self
    }

    pub(crate) fn note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    /// The page that the filter asks for. `to_items` gets only its rows, and is not called again for the same page.
    /// A download calls it for one stretch of rows after another.
    pub(crate) fn page_with<Item: Serialize + Clone + Any + Send + Sync>(
        self,
        mut to_items: impl FnMut(&[&Row]) -> Result<Vec<Item>>,
    ) -> Result<Page<Item>> {
        if let Some(sink) = &self.scope.download {
            // A file has no room for a note.
            self.scope.loading.map_or(Ok(()), loading::refuse)?;
            return download::hand_over(&self.arranged()?.0, to_items, sink);
        }
        let Scope { filter, paging, window, .. } = self.scope;
        let name = (self.name, self.scope.narrowing(), &filter.sort, &filter.fold, paging);
        let page = self.scope.answer(name, || {
            let (rows, folds) = self.arranged()?;
            let (range, next) = paging.cut(rows.len(), window.until);
            let folds = folds.into_iter().filter(|fold| range.contains(&fold.index));
            let folds = folds.map(|fold| Fold { index: fold.index - range.start, ..fold }).collect();
            let unmatched = if rows.is_empty() { self.scope.unmatched()? } else { None };
            let note = unmatched.or_else(|| self.note.clone());
            Ok(Page { items: to_items(&rows[range])?, next, total: rows.len(), note, folds })
        })?;
        Ok(Page { note: self.scope.loading.map(loading::sentence).or(page.note), ..page })
    }

    /// The page that the filter asks for, of rows that are items already.
    pub(crate) fn page(self) -> Result<Page<Row>>
    where
        Row: Serialize + Clone + Any + Send + Sync,
    {
        self.page_with(|rows| Ok(rows.iter().copied().cloned().collect()))
    }

    /// Every row that the filter admits, sorted and folded as it asks.
    fn arranged(&self) -> Result<(Vec<&Row>, Vec<Fold>)> {
        let filter = &self.scope.filter;
        let mut rows = self.selected()?;
        self.sort_rows(&mut rows)?;
        let asked = given(&filter.fold).map(|fold| one_of("fold", fold, ["function"].into_iter())).transpose()?;
        Ok(match (&self.test, &self.says) {
            (Some(test), Some(says)) if asked.is_some() && filter.function.is_none() => {
                fold::folded(rows, &*self.scope.tests()?, test, says)
            }
            _ => (rows, Vec::new()),
        })
    }

    /// Every row that the filter admits, in the default order.
    pub(crate) fn selected(&self) -> Result<Vec<&Row>> {
        let filter = &self.scope.filter;
        let loaded = (self.load)()?;
        let mut rows: Vec<&Row> = self.rows.get_or_init(|| loaded).iter().collect();
        if let (Some(kind), Some((kinds, is_of_kind))) = (given(&filter.kind), &self.kinds) {
            one_of("kind", kind, kinds.iter().copied())?;
            rows.retain(|row| is_of_kind(row, kind));
        }
        self.keep_wanted(&mut rows)?;
        Ok(rows)
    }

    fn sort_rows(&self, rows: &mut Vec<&Row>) -> Result<()> {
        if let Some(sort) = given(&self.scope.filter.sort) {
            let field = sort.strip_prefix('-').unwrap_or(sort);
            let index = one_of("sort", field, self.sort_fields.iter().map(|(field, _)| *field))?;
            let key = &self.sort_fields[index].1;
            let tests = self.scope.tests()?;
            sort::by_key(rows, |row| key(row, &tests), sort.starts_with('-'));
        }
        Ok(())
    }

    /// Applies `search`, `class`, `function`, `owner` and `tag`. One and the same test of a row must satisfy them all.
    fn keep_wanted(&self, rows: &mut Vec<&Row>) -> Result<()> {
        let filter = &self.scope.filter;
        let words = Word::all_of(given(&filter.search).unwrap_or_default());
        let needs_selecting = given(&filter.owner).or(given(&filter.tag)).is_some() && !self.is_selected;
        let needs_test = needs_selecting || filter.class.is_some() || filter.function.is_some();
        if words.is_empty() && !needs_test {
            return Ok(());
        }
        let selection = self.scope.selection()?;
        let tests = self.scope.tests()?;
        rows.retain(|row| {
            let unfound = self.unfound(row, &words);
            let Some(any_test) = self.any_test.as_ref().filter(|_| needs_test || !unfound.is_empty()) else {
                return unfound.is_empty();
            };
            any_test(row, &mut |id| {
                tests.copy(id).is_some_and(|test| {
                    filter.class.as_ref().is_none_or(|class| *class == test.class)
                        && filter.function.as_ref().is_none_or(|function| function == test.function())
                        && search::has_words(&test, &unfound)
                        && selection.covers(&test)
                })
            })
        });
        Ok(())
    }

    /// The words that the row itself lacks, and that one of its tests must then have.
    fn unfound<'w>(&self, row: &Row, words: &'w [Word]) -> Vec<&'w Word> {
        if words.is_empty() || self.is_found.as_ref().is_some_and(|is_found| is_found(row)) {
            return Vec::new();
        }
        let text = self.text.as_ref().map(|text| text(row).to_lowercase()).unwrap_or_default();
        words.iter().filter(|word| !text.contains(&word.text)).collect()
    }
}

/// The index of a parameter's value among its choices.
pub(crate) fn one_of<'a>(
    parameter: &str,
    value: &str,
    choices: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    choices.clone().position(|choice| choice == value).ok_or_else(|| {
        let cure = match choices.collect::<Vec<_>>().as_slice() {
            [] => "this list takes none".into(),
            choices => format!("this list takes {}", choices.join(", ")),
        };
        Error::parameter(parameter, format!("{value:?} is unknown; {cure}"))
    })
}
