//! The texts that the setting `null` names, which stand for NULL wherever an untyped field has them.

use crate::coerce::Coercer;
use crate::ir::{Expr, Kernel};
use crate::value::{Scratch, Type, Value, recurse};

impl Coercer {
    /// `field` with NULL for each such text. A CSV reader has done that to its cells already.
    pub(crate) fn without_null_texts(&self, field: Expr) -> Expr {
        if self.settings.nulls.is_empty() || *field.ty() != Type::Any || self.is_cell(&field) {
            return field;
        }
        let nulls = self.settings.nulls.clone();
        let kernel = Kernel::new::<Value, Value>("null_texts", move |scratch, value| {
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
