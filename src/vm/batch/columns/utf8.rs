//! Text that is not UTF-8, which an array from another runtime or from a file can hold.
//!
//! Such a row fails as a whole, if some condition decodes that field. A field that is only compared
//! or matched with constants is not checked, so those tests cost nothing more; like Spark's, they
//! answer from the bytes that are valid.

use std::ops::Range;

use super::column::Column;
use super::layout::Layout;
use super::offsets::{Offsets, Spans};
use super::text_layout::{INLINE_BYTES, TextLayout};
use crate::value::Type;

impl<'b> Column<'b> {
    /// Whether all the text in `rows` is UTF-8, at any depth. What lies under a NULL does not count.
    pub(super) fn is_utf8(&self, rows: Range<usize>) -> bool {
        self.is_plainly_utf8(rows.clone()) || rows.into_iter().all(|row| self.is_utf8_at(row))
    }

    fn is_utf8_at(&self, row: usize) -> bool {
        let all =
            |column: &Column<'_>, mut rows: Range<usize>| rows.all(|row| column.is_utf8_at(row));
        match &self.layout {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => true,
            Layout::Text(text) => is_text(text.bytes(row)),
            Layout::Dictionary(keys, values) => values.is_utf8_at(keys.get(row) as usize),
            Layout::List(spans, items) => all(items, spans.get(row)),
            Layout::Map(spans, entries) => entries.iter().all(|side| all(side, spans.get(row))),
            Layout::Struct(members) => members.iter().all(|member| member.is_utf8_at(row)),
            Layout::Object(members) => members.iter().all(|(_, member)| member.is_utf8_at(row)),
            _ => true,
        }
    }

    /// A check of whole buffers, which can also answer no because of bytes that no row uses.
    fn is_plainly_utf8(&self, rows: Range<usize>) -> bool {
        let items_are = |spans: &Spans<'_>, items: &Column<'_>| match spans {
            Spans::Offsets(offsets) => items.is_plainly_utf8(offsets.span(rows.clone())),
            Spans::Computed(_) => false,
        };
        match &self.layout {
            &Layout::Text(TextLayout::Packed(offsets, bytes)) => {
                let span = offsets.span(rows.clone());
                let bytes = &bytes[..span.end];
                let continues = |at: usize| bytes.get(at).is_some_and(|&byte| byte & 0xc0 == 0x80);
                let splits_character = || match offsets {
                    Offsets::Small(all) => {
                        all[rows.clone()].iter().any(|&at| continues(at as usize))
                    }
                    Offsets::Large(all) => {
                        all[rows.clone()].iter().any(|&at| continues(at as usize))
                    }
                };
                bytes[span.clone()].is_ascii() || is_text(&bytes[span]) && !splits_character()
            }
            &Layout::Text(text @ TextLayout::Views(views)) => rows.clone().all(|row| {
                const HIGH_BITS: u128 = u128::MAX / 0xff * 0x80;
                let view = views.views[row];
                view as u32 as usize <= INLINE_BYTES && view & HIGH_BITS == 0
                    || is_text(text.bytes(row))
            }),
            Layout::Dictionary(_, values) => {
                rows.len() > 1
                    && values.len <= self.len
                    && *values.is_all_utf8.get_or_init(|| values.is_utf8(0..values.len))
            }
            Layout::List(spans, items) => items_are(spans, items),
            Layout::Map(spans, entries) => entries.iter().all(|side| items_are(spans, side)),
            Layout::Struct(members) => members.iter().all(|it| it.is_plainly_utf8(rows.clone())),
            Layout::Object(members) => members.iter().all(|it| it.1.is_plainly_utf8(rows.clone())),
            _ => true,
        }
    }

    /// Reads bytes as text wherever the `declared` type has a string.
    pub(super) fn with_binary_as_text(self, declared: &Type) -> Column<'b> {
        if !self.ty.contains(|ty| *ty == Type::Binary) {
            return self;
        }
        let (ty, layout) = match (self.layout, declared, &self.ty) {
            (Layout::Binary(bytes), Type::String, _) => (Type::String, Layout::Text(bytes)),
            (Layout::Dictionary(keys, values), ..) => {
                let values = values.with_binary_as_text(declared);
                (values.ty.clone(), Layout::Dictionary(keys, values.into()))
            }
            (Layout::List(spans, items), Type::Array(item), _) => {
                let items = items.with_binary_as_text(item);
                (Type::array(items.ty.clone()), Layout::List(spans, items.into()))
            }
            (Layout::Map(spans, entries), Type::Map(key, value), _) => {
                let [keys, values] = *entries;
                let (keys, values) =
                    (keys.with_binary_as_text(key), values.with_binary_as_text(value));
                (
                    Type::map(keys.ty.clone(), values.ty.clone()),
                    Layout::Map(spans, [keys, values].into()),
                )
            }
            (Layout::Struct(members), Type::Struct(wanted), Type::Struct(found)) => {
                let read = |(member, (name, ty)): (Column<'b>, &(String, Type))| {
                    let declared = wanted.iter().find(|wanted| wanted.0 == *name);
                    member.with_binary_as_text(declared.map_or(ty, |declared| &declared.1))
                };
                let members: Vec<_> = members.into_iter().zip(found.iter()).map(read).collect();
                let types =
                    found.iter().zip(&members).map(|(old, new)| (old.0.clone(), new.ty.clone()));
                (Type::Struct(types.collect()), Layout::Struct(members))
            }
            (layout, ..) => (self.ty.clone(), layout),
        };
        Column { ty, layout, ..self }
    }
}

#[inline]
fn is_text(bytes: &[u8]) -> bool {
    bytes.len() < 64 && bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok()
}
