//! The texts that the setting `null` names, which stand for NULL wherever an untyped field has them.

use crate::coerce::coercer::{Coercer, NULL_TEXTS};
use crate::ir::{Expr, Kernel};
use crate::value::{Scratch, Type, Value, recurse};

impl Coercer {
    /// `field` with NULL for each such text. A CSV reader has done that to its cells already.
    pub(crate) fn without_null_texts(&self, field: Expr) -> Expr {
        let has_none = self.settings.nulls.is_empty() || self.is_cell(&field);
        if *field.ty() != Type::Any || has_none && !self.settings.cells_are_raw {
            return field;
        }
        let mut nulls = self.settings.nulls.clone();
        nulls.extend(self.settings.cells_are_raw.then(String::new));
        let kernel = Kernel::new::<Value, Value>(NULL_TEXTS, move |scratch, value| {
            replaced(value, &nulls, scratch)
        });
        kernel.call([field], Type::Any)
    }
}

fn replaced<'a>(value: Value<'a>, nulls: &[String], scratch: &'a Scratch) -> Value<'a> {
    let part = |part| recurse(|| replaced(part, nulls, scratch));
    match value {
        Value::Text(text) if nulls.iter().any(|null| null == text) => Value::Null,
        Value::Array(items) => Value::Array(scratch.collect(items.iter().map(|&item| part(item)))),
        Value::Map(entries) => {
            Value::Map(scratch.collect(entries.iter().map(|&(key, value)| (key, part(value)))))
        }
        _ => value,
    }
}
