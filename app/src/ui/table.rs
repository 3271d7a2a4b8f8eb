//! Tables. The server sorts and pages a list, so that one of 100,000 tests costs the browser no more than one of ten.

use std::sync::Arc;

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use testledger_api::Page;

use super::loading::states;
use super::{Tone, download_link, empty, group, muted, nothing, notice, plain, words};
use crate::address;
use crate::api::{self, Answer};

const ROWS_A_PAGE: usize = 50;

#[derive(Clone, Copy)]
pub struct Column {
    title: &'static str,
    class: &'static str,
    sort: &'static str,
}

pub const fn column(title: &'static str) -> Column {
    Column { title, class: "", sort: "" }
}

/// Takes the room that the other columns leave.
pub const fn main_column(title: &'static str) -> Column {
    Column { title, class: "main", sort: "" }
}

/// Aligned to the right.
pub const fn number_column(title: &'static str) -> Column {
    Column { title, class: "number", sort: "" }
}

impl Column {
    /// The list's `sort` on the first click, such as `name` or `-median`.
    pub const fn sort(self, sort: &'static str) -> Self {
        Self { sort, ..self }
    }
}

pub struct Row {
    cells: Vec<AnyView>,
    below: Option<AnyView>,
}

pub fn row(cells: Vec<AnyView>) -> Row {
    Row { cells, below: None }
}

impl Row {
    /// Adds a line of the table's whole width, for evidence.
    pub fn below(self, below: AnyView) -> Self {
        Self { below: Some(below), ..self }
    }
}

/// A table of rows that are already here.
pub fn table(columns: &[Column], rows: Vec<Row>) -> AnyView {
    draw_table(columns, rows, None)
}

fn draw_table(columns: &[Column], rows: Vec<Row>, sort_parameter: Option<&str>) -> AnyView {
    let head: Vec<_> = columns.iter().map(|column| column_heading(*column, sort_parameter)).collect();
    let draw_row = |Row { cells, below }| {
        let cell =
            |(cell, column): (AnyView, &Column)| view! { <td class=column.class data-label=column.title>{cell}</td> };
        let below =
            below.map(|below| view! { <tr class="below"><td colspan=columns.len().to_string()>{below}</td></tr> });
        view! { <tbody><tr>{cells.into_iter().zip(columns).map(cell).collect_view()}</tr>{below}</tbody> }
    };
    let rows = rows.into_iter().map(draw_row).collect_view();
    view! { <div class="table"><table><thead><tr>{head}</tr></thead>{rows}</table></div> }.into_any()
}

fn column_heading(Column { title, class, sort }: Column, parameter: Option<&str>) -> AnyView {
    let Some(parameter) = parameter.filter(|_| !sort.is_empty()).map(str::to_owned) else {
        return view! { <th scope="col" class=class>{title}</th> }.into_any();
    };
    let field = sort.trim_start_matches('-');
    let read = parameter.clone();
    let order = Memo::new(move |_| match address::parameter(&read) {
        now if now == field => Some("ascending"),
        now if now.strip_prefix('-') == Some(field) => Some("descending"),
        _ => None,
    });
    let href = move || {
        let next = order
            .get()
            .map_or(sort.into(), |order| if order == "ascending" { format!("-{field}") } else { field.into() });
        address::changed(&[(&parameter, &next)])
    };
    view! { <th scope="col" class=class aria-sort=move || order.get()><a href=href data-noscroll="">{title}</a></th> }
        .into_any()
}

/// One of the project's lists as a table, narrowed by the filter bar. Its sort and page are in the address.
pub struct List {
    route: String,
    columns: Vec<Column>,
    fixed: Vec<(&'static str, String)>,
    followed: Vec<&'static str>,
    prefix: &'static str,
    empty: &'static str,
    top: Option<usize>,
}

type Rows = Box<dyn Fn(&str) -> Result<Page<Row>, String> + Send + Sync>;

/// `route` follows the project's, as in `flaky`.
pub fn list(route: &str, columns: &[Column]) -> List {
    let (fixed, followed) = (Vec::new(), Vec::new());
    List {
        route: route.into(),
        columns: columns.into(),
        fixed,
        followed,
        prefix: "",
        empty: "Nothing here.",
        top: None,
    }
}

impl List {
    /// Adds a parameter to the request.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.fixed.push((name, value.into()));
        self
    }

    /// Passes a parameter of the address on to the request, such as the `kind` that tabs set.
    pub fn follow(mut self, name: &'static str) -> Self {
        self.followed.push(name);
        self
    }

    /// Keeps apart the sort and page of a second list on one page: `events-` gives `events-sort`.
    pub fn prefix(self, prefix: &'static str) -> Self {
        Self { prefix, ..self }
    }

    /// What to say of a list with no rows. With the empty text, such a list shows nothing at all.
    pub fn empty(self, empty: &'static str) -> Self {
        Self { empty, ..self }
    }

    /// Only the first rows, with no sorting, paging or downloads.
    pub fn top(self, rows: usize) -> Self {
        Self { top: Some(rows), ..self }
    }

    pub fn rows<T: DeserializeOwned>(self, draw: impl Fn(T) -> Row + Send + Sync + 'static) -> AnyView {
        self.view(Box::new(move |text| {
            let Page::<T> { items, next, total, note } = api::parse(text)?;
            Ok(Page { items: items.into_iter().map(&draw).collect(), next, total, note })
        }))
    }

    fn view(self, rows: Rows) -> AnyView {
        let list = Arc::new(self);
        let asking = list.clone();
        let answer = Answer::to(move || {
            let limit = asking.top.unwrap_or(ROWS_A_PAGE).to_string();
            let cursor = Some(asking.offset()).filter(|&offset| offset > 0).map(|offset| offset.to_string());
            asking.request(&[("limit", &limit), ("cursor", &cursor.unwrap_or_default())])
        });
        states(answer, Box::new(move |text| Ok(list.draw(rows(text)?))))
    }

    fn own(&self, parameter: &str) -> String {
        format!("{}{parameter}", self.prefix)
    }

    fn offset(&self) -> usize {
        let page: usize = address::parameter(&self.own("page")).parse().unwrap_or(1);
        if self.top.is_some() { 0 } else { page.saturating_sub(1).saturating_mul(ROWS_A_PAGE) }
    }

    fn request(&self, paging: &[(&str, &str)]) -> String {
        let mut parameters = self.fixed.clone();
        parameters.extend(self.followed.iter().map(|&name| (name, address::parameter(name))));
        if self.top.is_none() {
            parameters.push(("sort", address::parameter(&self.own("sort"))));
        }
        let parameters = parameters.iter().map(|(name, value)| (*name, value.as_str()));
        api::filtered(&self.route, &parameters.chain(paging.iter().copied()).collect::<Vec<_>>())
    }

    fn draw(&self, Page { items, total, note, .. }: Page<Row>) -> AnyView {
        if total == 0 {
            let searched = (!address::parameter("search").is_empty()).then_some("Nothing matches the search.");
            return if self.empty.is_empty() {
                nothing()
            } else {
                empty(note.as_deref().or(searched).unwrap_or(self.empty))
            };
        }
        if self.top.is_some() {
            return table(&self.columns, items);
        }
        let note = note.map_or_else(nothing, |note| notice(Tone::Plain, plain(&note)));
        let footer = self.footer(items.len(), total);
        group("list", vec![note, draw_table(&self.columns, items, Some(&self.own("sort"))), footer])
    }

    fn footer(&self, shown: usize, total: usize) -> AnyView {
        let (offset, count) = (self.offset(), |number: usize| words::count(number as u64));
        let mut parts = vec![muted(&match shown {
            _ if shown == total => words::plural(total as u64, "row"),
            0 => format!("Past the last of {}", count(total)),
            _ => format!("{}–{} of {}", count(offset + 1), count(offset + shown), count(total)),
        })];
        if shown < total {
            let (page, last) = (offset / ROWS_A_PAGE + 1, total.div_ceil(ROWS_A_PAGE));
            for (label, to) in [("Previous", last.min(page - 1)), ("Next", page + 1)] {
                let parameter = self.own("page");
                let href = move || (1..=last).contains(&to).then(|| address::changed(&[(&parameter, &to.to_string())]));
                parts.push(view! { <a class="button small" href=href>{label}</a> }.into_any());
            }
        }
        let name = format!("{}-{}", address::project(), self.route.replace('/', "-"));
        let downloads = vec![
            download_link(&self.request(&[("format", "csv")]), &format!("{name}.csv"), "CSV"),
            download_link(&self.request(&[("format", "json-array")]), &format!("{name}.json"), "JSON"),
        ];
        group("footer", vec![group("row", parts), group("row", downloads)])
    }
}
