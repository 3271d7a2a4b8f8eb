//! Pages that compare lanes, and show what sanitizers and ranks reported.

mod compare;
mod console;
mod declared;
mod expectations;
mod findings;
mod matrix;
mod ranks;
mod sanitizers;

use super::Page;

pub const PAGES: &[Page] = &[
    matrix::PAGE,
    compare::PAGE,
    findings::PAGE,
    findings::ONE,
    sanitizers::PAGE,
    ranks::PAGE,
    declared::PAGE,
    console::PAGE,
    expectations::PAGE,
];
