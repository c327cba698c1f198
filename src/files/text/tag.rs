//! Adds a field with the names of a row's streams to its text.

use super::csv::Header;
use super::head::{Head, RowLayout};
use super::lines::split_line_end;
use super::reader::PieceReader;
use crate::files::Error;
use crate::files::read::encode_addition;
use crate::files::route::write_json_string;

/// Between the names in a CSV cell.
const SEPARATOR: u8 = b';';

pub(super) struct Tagger {
    /// The CSV header, if the rows are not JSON.
    header: Option<Header>,
    /// The name of each output by its number, and last the name of the new field.
    names: Vec<EncodedName>,
}

/// A name in the input's encoding, ready to be copied.
struct EncodedName {
    /// With the escapes that it needs between quotes; in JSON, with the quotes too.
    quoted: Vec<u8>,
    /// The name itself, if a CSV cell can hold it without quotes.
    bare: Option<Vec<u8>>,
}

impl Tagger {
    /// Refuses a name that the input's encoding or dialect cannot hold.
    pub(super) fn new<'n>(
        head: &Head,
        column: &'n str,
        outputs: impl Iterator<Item = &'n str>,
    ) -> Result<Tagger, Error> {
        let header = match &head.layout {
            RowLayout::Csv(header) => Some(header.clone()),
            RowLayout::Json | RowLayout::Empty => None,
        };
        let name = |text: &str| {
            let refusal = |cause: String| {
                let message = format!("`{text}` cannot be written in a tag, as {cause}");
                Error::with_help(message, "choose another name")
            };
            let encoded = |text: &[u8]| {
                let lacks = || refusal(format!("{} cannot hold it", head.encoding.name()));
                encode_addition(&String::from_utf8_lossy(text), head.encoding).ok_or_else(lacks)
            };
            let Some(Header { dialect, .. }) = &header else {
                let mut json = Vec::new();
                write_json_string(text, &mut json);
                return Ok(EncodedName { quoted: encoded(&json)?, bare: None });
            };
            let bare = Some(encoded(text.as_bytes())?).filter(|_| !dialect.needs_quotes(text));
            if bare.is_none() && dialect.quote().is_none() {
                return Err(refusal("it needs quotes, and the input has none".to_owned()));
            }
            Ok(EncodedName { quoted: encoded(dialect.escaped(text).as_bytes())?, bare })
        };
        let names: Vec<_> = outputs.chain([column]).map(name).collect::<Result<_, _>>()?;
        // A tag joins names only if there are two streams or more. The list also holds `default`,
        // `failed` and the column's name.
        let may_join = names.len() > 4;
        let dialect = header.as_ref().map(|header| header.dialect);
        if may_join && dialect.is_some_and(|it| it.delimiter == SEPARATOR && it.quote().is_none()) {
            let message = "a tag has `;` between its names, which needs quotes in this input";
            return Err(Error::unusable(message));
        }
        Ok(Tagger { header, names })
    }

    pub(super) fn write_head(&self, head: &[u8], has_header: bool, out: &mut Vec<u8>) {
        match self.header.as_ref().filter(|_| has_header) {
            Some(header) => {
                let column = [self.names.len() as u32 - 1];
                self.write_csv(head, header.header_width, true, &column, header, out);
            }
            None => out.extend(head),
        }
    }

    /// Appends a `record` of the piece that `reader` has read, tagged with these `outputs`.
    pub(super) fn write(
        &self,
        reader: &PieceReader,
        bytes: &[u8],
        record: usize,
        outputs: &[u32],
        out: &mut Vec<u8>,
    ) {
        let (text, misshapen) =
            (&bytes[reader.span(record..record + 1)], &reader.records.misshapen);
        let odd = misshapen.binary_search_by_key(&record, |&(record, _)| record).ok();
        match (&self.header, odd.map(|at| misshapen[at].1)) {
            (Some(header), None) => {
                self.write_csv(text, header.row_width, true, outputs, header, out)
            }
            (Some(header), Some(cells)) => self.write_csv(text, cells, false, outputs, header, out),
            (None, None) => self.write_json(text, outputs, out),
            // A line that is no JSON object has no place for a key.
            (None, Some(_)) => out.extend(text),
        }
    }

    fn write_json(&self, object: &[u8], outputs: &[u32], out: &mut Vec<u8>) {
        let (members, closing) = object.split_at(object.trim_ascii_end().len() - 1);
        out.extend(members);
        if !members.trim_ascii_end().ends_with(b"{") {
            out.push(b',');
        }
        out.extend(&self.names[self.names.len() - 1].quoted);
        out.push(b':');
        for (at, &output) in outputs.iter().enumerate() {
            out.push(if at == 0 { b'[' } else { b',' });
            out.extend(&self.names[output as usize].quoted);
        }
        out.push(b']');
        out.extend(closing);
    }

    /// A short record gains empty cells, so that its tag is in the tag's column. Where only the
    /// header or only the rows end with a delimiter, the tag takes the empty cell behind that.
    fn write_csv(
        &self,
        record: &[u8],
        cells: usize,
        is_usual: bool,
        outputs: &[u32],
        header: &Header,
        out: &mut Vec<u8>,
    ) {
        let Header { dialect, header_width, row_width, .. } = *header;
        let width = header_width.max(row_width) + usize::from(header_width == row_width);
        let (content, line_end) = split_line_end(record);
        out.extend(content);
        for _ in 0..width.saturating_sub(cells).max(usize::from(!is_usual)) {
            out.push(dialect.delimiter);
            out.extend(dialect.space());
        }
        let names = outputs.iter().map(|&output| &self.names[output as usize]);
        let is_bare = names.clone().all(|name| name.bare.is_some())
            && (outputs.len() == 1 || dialect.delimiter != SEPARATOR);
        let quote = dialect.quote().filter(|_| !is_bare);
        out.extend(quote);
        for name in names {
            out.extend(name.bare.as_ref().filter(|_| is_bare).unwrap_or(&name.quoted));
            out.push(SEPARATOR);
        }
        out.pop();
        out.extend(quote);
        out.extend(line_end);
    }
}
