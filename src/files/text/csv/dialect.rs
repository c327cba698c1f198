//! How cells are set apart and quoted.

pub(super) const QUOTE: u8 = b'"';

/// Both characters are ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files::text) struct Dialect {
    pub(in crate::files::text) delimiter: u8,
    pub(super) escape: Option<u8>,
}

impl Dialect {
    pub(super) fn ends_cell(self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    /// Hands over, piece by piece, the text of a cell that starts with a quote.
    pub(super) fn unquote(self, cell: &str, mut write: impl FnMut(&str)) {
        let mut rest = &cell[1..];
        while let Some(at) = memchr::memchr2(QUOTE, self.escape.unwrap_or(QUOTE), rest.as_bytes()) {
            write(&rest[..at]);
            let is_quote = rest.as_bytes()[at] == QUOTE;
            rest = &rest[at + 1..];
            if is_quote && !rest.starts_with('"') {
                break;
            }
            let (escaped, after) = rest.split_at(rest.ceil_char_boundary(1));
            write(escaped);
            rest = after;
        }
        write(rest);
    }

    /// Makes one cell of `text[start..]`.
    pub(in crate::files::text) fn quote_if_needed(self, text: &mut Vec<u8>, start: usize) {
        if text[start..].iter().any(|&byte| byte == QUOTE || self.ends_cell(byte)) {
            let plain = text.split_off(start);
            text.push(QUOTE);
            for byte in plain {
                text.extend((byte == QUOTE || Some(byte) == self.escape).then_some(byte));
                text.push(byte);
            }
            text.push(QUOTE);
        }
    }
}
