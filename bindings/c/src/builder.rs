//! Collecting streams and settings.

use std::ffi::c_char;

use arrow_schema::ffi::FFI_ArrowSchema;
use rowshunt::{Builder, Rules, Schema};
use rowshunt_arrow_import::import_schema;

use crate::status::{Error, Result, RowshuntStatus, exclusive, free, guard, shared, slice, text};

/// Streams and settings, not yet compiled.
#[derive(Default)]
pub struct RowshuntBuilder {
    pub(crate) builder: Builder,
}

impl RowshuntBuilder {
    pub(crate) fn change(&mut self, change: impl FnOnce(Builder) -> Builder) {
        self.builder = change(std::mem::take(&mut self.builder));
    }

    /// A setting that is refused leaves the builder as it was.
    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let changed = self.builder.clone().set(name, value);
        self.builder = changed.map_err(|error| Error::invalid(error.message()))?;
        Ok(())
    }
}

/// A builder without streams. Until it has a schema, every name is an untyped field.
#[unsafe(no_mangle)]
pub extern "C" fn rowshunt_builder_new() -> *mut RowshuntBuilder {
    Box::into_raw(Box::default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_free(builder: *mut RowshuntBuilder) {
    free(builder);
}

/// Sets the rows' fields, in Spark's DDL: `State string, total decimal(10,2), note any`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_schema(
    builder: *mut RowshuntBuilder,
    ddl: *const c_char,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let schema = Schema::parse(text(ddl, "ddl")?)?;
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.schema(&schema)))
    })
}

/// Sets the rows' fields to those of an Arrow struct. The caller still owns `schema`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_arrow_schema(
    builder: *mut RowshuntBuilder,
    schema: *const FFI_ArrowSchema,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let schema = Schema::from_arrow(&import_schema(shared(schema, "schema")?)?);
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.schema(&schema)))
    })
}

/// Adds a stream. Its condition is Hop XML if it starts with `<`, and otherwise Spark SQL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_stream(
    builder: *mut RowshuntBuilder,
    name: *const c_char,
    condition: *const c_char,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (name, condition) = (text(name, "name")?, text(condition, "condition")?);
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.stream(name, condition)))
    })
}

/// Adds the streams in the text of a rules file, a Hop pipeline or a StreamSets export. `step`
/// names the filter to take from a pipeline, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_rules(
    builder: *mut RowshuntBuilder,
    rules: *const c_char,
    step: *const c_char,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let step = (!step.is_null()).then(|| text(step, "step")).transpose()?;
        let rules = Rules::parse(text(rules, "rules")?, "rules", step)?;
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.rules(&rules)))
    })
}

/// Gives `${name}` a value, which is never read as SQL or XML.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_parameter(
    builder: *mut RowshuntBuilder,
    name: *const c_char,
    value: *const c_char,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (name, value) = (text(name, "name")?, text(value, "value")?);
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.parameter(name, value)))
    })
}

/// Makes `${name}` a list of `count` texts, for `IN (${name})` and its kin. The texts are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_list(
    builder: *mut RowshuntBuilder,
    name: *const c_char,
    items: *const *const c_char,
    count: usize,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let items = slice(items, count, "items")?.iter().map(|&item| text(item, "an item"));
        let (name, items) = (text(name, "name")?, items.collect::<Result<Vec<_>>>()?);
        exclusive(builder, "builder").map(|it| it.change(|builder| builder.list(name, items)))
    })
}

/// Changes a setting by its name: a switch such as `legacy` to `true` or `false`, one such as `zone`
/// to text, or a limit such as `nesting` to a count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_set(
    builder: *mut RowshuntBuilder,
    name: *const c_char,
    value: *const c_char,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || exclusive(builder, "builder")?.set(text(name, "name")?, text(value, "value")?))
}
