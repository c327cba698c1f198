//! Columns that are read as a field of another type.
//!
//! Such a field converts its values as it would untyped ones. So each value has to carry what its
//! type says otherwise: that a time has no zone, that a number is an interval, or a member's name.

use super::column::Column;
use super::layout::Layout;
use crate::value::{Interval, Timestamp, Type, Value};

impl<'b> Column<'b> {
    pub(crate) fn into_untyped(self) -> Column<'b> {
        let inner = |column: Box<Column<'b>>| Box::new(column.into_untyped());
        let layout = match (self.layout, &self.ty) {
            (Layout::Ints(micros), Type::TimestampNtz) => Layout::Other(Box::new(move |row| {
                Value::LocalTimestamp(Timestamp(micros.get(row)))
            })),
            (Layout::Ints(micros), Type::DayTime(..)) => Layout::Other(Box::new(move |row| {
                Interval { micros: micros.get(row), ..Interval::default() }.into()
            })),
            (Layout::Ints(months), Type::YearMonth(..)) => Layout::Other(Box::new(move |row| {
                Interval { months: months.get(row) as i32, ..Interval::default() }.into()
            })),
            (Layout::Struct(members), Type::Struct(names)) => {
                let names = names.iter().map(|(name, _)| name.clone());
                Layout::Object(names.zip(members.into_iter().map(Column::into_untyped)).collect())
            }
            (Layout::Dictionary(keys, values), _) => Layout::Dictionary(keys, inner(values)),
            (Layout::List(span, items), _) => Layout::List(span, inner(items)),
            (Layout::Map(span, entries), _) => {
                Layout::Map(span, entries.map(Column::into_untyped).into())
            }
            (layout, _) => layout,
        };
        Column { layout, ..self }
    }
}
