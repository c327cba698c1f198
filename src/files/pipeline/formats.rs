//! Opens an input as a table of its format.

use crate::files::inputs::Input;
use crate::files::parquet::ParquetTable;
use crate::files::read::InputBytes;
use crate::files::run::{Run, without_panic};
use crate::files::table::Table;
use crate::files::text::TextTable;
use crate::files::{Error, Format};

/// `wanted` gives the fields that the conditions name, by which a header is recognised.
pub(super) fn open<'r, 'w>(
    input: &Input,
    run: &'r Run<'r>,
    wanted: impl FnOnce() -> &'w [String],
) -> Result<Box<dyn Table + 'r>, Error> {
    without_panic(
        || input.name(),
        || {
            let source = InputBytes::open(&input.path, run)?;
            Ok(match source.format {
                Format::Csv | Format::Tsv | Format::JsonLines => {
                    Box::new(TextTable::open(source, wanted(), run)?) as _
                }
                Format::Parquet => Box::new(ParquetTable::open(source, run)?) as _,
            })
        },
    )
}
