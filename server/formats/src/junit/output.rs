//! Reads the text of an element that may be of any length.

use crate::sanitizer::Scanner;
use crate::text::{Blocks, Clip};
use crate::xml::{Stop, Xml};

#[derive(Default)]
pub(super) struct Output {
    blocks: Blocks,
    /// Sees all the text, before it is cut.
    pub scanner: Scanner,
    /// Some text named one of pytest-xdist's workers.
    pub shows_xdist: bool,
}

impl Output {
    /// Like [`Self::read`], in place of what `clip` holds.
    pub fn read_anew(&mut self, xml: &mut Xml, clip: &mut Clip, row: Option<usize>) -> Result<(), Stop> {
        clip.clear();
        self.read(xml, clip, row)
    }

    /// `row` is the row whose text this is, if it is one case's.
    pub fn read(&mut self, xml: &mut Xml, clip: &mut Clip, row: Option<usize>) -> Result<(), Stop> {
        clip.start_paragraph();
        let mut on_block = |block: &str| {
            self.shows_xdist |= block.starts_with("[gw") || block.contains("/popen-gw");
            self.scanner.block(block, row);
            clip.push(block);
        };
        let ending = xml.read_content(&mut |piece| self.blocks.push(piece, &mut on_block));
        self.blocks.finish(&mut on_block);
        self.scanner.close();
        ending
    }
}
