//! Finds where a string, an array or an object ends, in text that arrives in parts.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::files::text::bitmasks::{equal, prefix_parity};
use crate::value::set_bits;

/// How far the search for a value's end has come.
#[derive(Default)]
pub(super) struct Nesting {
    depth: usize,
    pub(super) is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// The length of the value's rest, if it ends within `bytes`. A line end inside a string ends
    /// the search too, with the string still open.
    pub(super) fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let (blocks, rest) = bytes.as_chunks::<64>();
        let in_blocks = dispatch!(Level::new(), simd => self.end_in_blocks(simd, blocks));
        in_blocks.or_else(|| Some(bytes.len() - rest.len() + self.end_in_bytes(rest)?))
    }

    #[inline(always)]
    fn end_in_blocks<S: Simd>(&mut self, simd: S, blocks: &[[u8; 64]]) -> Option<usize> {
        for (number, bytes) in blocks.iter().enumerate() {
            let block = u8x64::from_slice(simd, bytes);
            let carried = u64::from(self.is_in_string).wrapping_neg();
            let strings = prefix_parity(equal(simd, block, b'"')) ^ carried;
            let is_plain = equal(simd, block, b'\\') | equal(simd, block, b'\n') & strings == 0;
            let is_string = self.depth == 0 && (self.is_in_string || bytes[0] == b'"');
            if !is_plain || self.is_escaped || is_string {
                match self.end_in_bytes(bytes) {
                    Some(length) => return Some(64 * number + length),
                    None => continue,
                }
            }
            self.is_in_string = strings >> 63 == 1;
            let opening = equal(simd, block, b'{') | equal(simd, block, b'[');
            let closing = equal(simd, block, b'}') | equal(simd, block, b']');
            for at in set_bits((opening | closing) & !strings) {
                self.depth = self.depth + 2 * (opening >> at & 1) as usize - 1;
                if self.depth == 0 {
                    self.is_in_string = false;
                    return Some(64 * number + at + 1);
                }
            }
        }
        None
    }

    fn end_in_bytes(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            let is_escaped = std::mem::take(&mut self.is_escaped);
            match (byte, self.is_in_string) {
                (b'\n', true) => return Some(at),
                _ if is_escaped => {}
                (b'\\', true) => self.is_escaped = true,
                (b'"', _) => self.is_in_string = !self.is_in_string,
                (b'{' | b'[', false) => self.depth += 1,
                (b'}' | b']', false) => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 && !self.is_in_string {
                return Some(at + 1);
            }
        }
        None
    }
}
