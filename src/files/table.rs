//! What a format does for the pipeline. A new format implements these traits, and is named in
//! `pipeline/formats.rs`.

use std::any::Any;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::route::{Block, Selection};
use super::{Compression, Error, Format, Place};
use crate::json::Projection;
use crate::{Builder, Field, Router, Schema};

/// One opened input. Several threads read it at once, each through a [`PieceCursor`].
pub(super) trait Table: Send + Sync {
    fn format(&self) -> Format;

    /// The extension of an output for its rows, given its own path.
    fn extension<'p>(&self, input: &'p Path) -> &'p str {
        self.format().extension_for(input)
    }

    /// Whether it has neither rows nor fields, and so goes with any other input.
    fn is_empty(&self) -> bool {
        false
    }

    /// Whether the file itself is known to hold this field.
    fn has_field(&self, name: &str) -> bool;

    /// The names in its header, if a row could have been mistaken for that.
    fn header(&self) -> &[String] {
        &[]
    }

    /// The input's fields, with the types that the user has declared for some.
    fn schema(&self, declared: &[Field]) -> Result<Schema, Error>;

    /// Changes the settings of conditions that depend on the format.
    fn adjust(&self, _rules: &mut Builder) {}

    /// A note for someone whose field was not found.
    fn describe_fields(&self) -> Option<String> {
        None
    }

    /// The shape of an output for its rows.
    fn shape(&self, additions: Additions<'_>) -> Result<Box<dyn Shape>, Error>;

    /// What keeps its rows out of outputs that have the shape of another input, as a message.
    fn difference(&self, shape: &dyn Shape) -> Option<String>;

    /// As [`Table::difference`], for a shape that no output has yet and that may still be widened.
    fn merge_into(&self, shape: &mut dyn Shape) -> Option<String> {
        self.difference(shape)
    }

    fn cursor<'c>(&'c self, request: &'c Request<'c>) -> Box<dyn PieceCursor + 'c>;

    /// What was noticed in its rows, once all of them have been read.
    fn findings(&self, _request: &Request<'_>) -> Findings {
        Findings::default()
    }
}

/// What outputs have that their inputs do not.
#[derive(Clone, Copy, Default)]
pub(super) struct Additions<'a> {
    /// The name of the field for tags.
    pub(super) tag: Option<&'a str>,
    /// The names that tags consist of.
    pub(super) names: &'a [String],
    /// For a format that compresses its own parts.
    pub(super) compression: Option<Compression>,
}

/// What the pipeline wants of a table.
pub(super) struct Request<'r> {
    /// The position and name of each of its own fields that is read.
    pub(super) fields: &'r [(usize, String)],
    /// The same fields, with those of their nested members that are read.
    pub(super) projection: &'r Arc<Projection>,
    /// The schema that those positions are in.
    pub(super) schema: &'r Schema,
    /// The position and value of each field that is the same in all rows, and not in the file.
    pub(super) constants: &'r [(usize, Option<String>)],
    /// The conditions, if the rows that go to `default` need not be read.
    pub(super) pruner: Option<&'r Router>,
    pub(super) additions: Additions<'r>,
    /// Whether rows will be written, and not only counted.
    pub(super) copies: bool,
    /// Whether another input's rows may follow the last row in an output.
    pub(super) is_followed: bool,
}

/// One thread's hold on a piece of a table. The pipeline calls the methods in this order.
pub(super) trait PieceCursor {
    /// Passes over up to so many rows at the start, if that is quick, and gives their number.
    fn skip(&mut self, _rows: u64) -> Result<u64, Error> {
        Ok(0)
    }

    /// Takes the next piece, and tells whether it is the last. A table has at least one, which may
    /// be empty. Only one thread does this at a time, so it should do little more than read.
    fn advance(&mut self) -> Result<bool, Error>;

    /// The number of rows in the piece, if the pruner has shown that they all go to `default`.
    fn ruled_out(&mut self) -> Option<usize> {
        None
    }

    /// Hands over the rows of the piece. A format may guess here how the last piece ended.
    fn scan(&mut self, visit: &mut dyn FnMut(Block<'_>)) -> Result<(), Error>;

    /// Starts the piece's turn, which comes in input order. It tells whether the guess was wrong, in
    /// which case the piece is scanned again.
    fn enter(&mut self) -> bool {
        false
    }

    /// Moves the table's position past the piece, still in its turn.
    fn leave(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Where a row is. Asking in the order of the rows is fastest.
    fn place(&mut self, row: usize) -> Place;

    /// A row as it is written, if it is text.
    fn text(&self, _row: usize) -> Option<String> {
        None
    }

    /// Has [`PieceCursor::encode`] add the names of each row's outputs to the rows of this piece.
    fn tag(&mut self, selection: &Selection) -> Result<(), Error>;

    /// Fills the empty `out` with some runs of rows as an output holds them, and gives what the output's
    /// footer has to say about them.
    fn encode(
        &mut self,
        rows: &[Range<u32>],
        shape: &dyn Shape,
        out: &mut Vec<u8>,
    ) -> Result<FooterEntry, Error>;
}

/// Encoded by the format. It is empty where outputs have no footer.
pub(super) type FooterEntry = Box<[u8]>;

/// What an output has around its rows.
pub(super) trait Shape: Any + Send + Sync {
    fn head(&self) -> &[u8];

    /// `entries` are those of the encoded parts, each with the part's position in the output.
    fn footer(&self, _entries: &[(u64, FooterEntry)]) -> Vec<u8> {
        Vec::new()
    }
}

/// The shape of printed values, which have nothing around them.
impl Shape for () {
    fn head(&self) -> &[u8] {
        &[]
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) warnings: Vec<String>,
    /// Each field that no row had, with the warning to give if no other input has it either.
    pub(super) unseen: Vec<(String, String)>,
}
