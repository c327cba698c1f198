//! How a host hands its rows over.

mod json;

use crate::value::{Fault, Field, Scratch, Value, fault, is_same_name};

/// Anything that can give the value of a field. It is asked only for fields that conditions name,
/// possibly more than once. If reading a field can fail, implement [`TryRow`] instead.
///
/// Slices of values, in the schema's order, and JSON objects are rows already. A value that is not
/// of its field's type is converted as an untyped one is, or fails every stream that names the field.
///
/// ```
/// use rowshunt::{FieldRef, Filter, Row, Schema, Scratch, Value};
///
/// struct Order { state: String, total: Option<f64> }
///
/// impl Row for Order {
///     fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
///         match field.index() {
///             0 => Value::from(&self.state),
///             _ => Value::from(self.total),
///         }
///     }
/// }
///
/// let schema = Schema::parse("state string, total double")?;
/// let mut filter = Filter::new(&schema, "state = 'CA' AND total > 10")?;
/// assert!(filter.matches(&Order { state: "CA".into(), total: Some(12.5) })?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Row {
    /// The value of `field`. What cannot be borrowed from the row can be built in `scratch`.
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a>;

    /// Why the row as a whole fails, before any of the `fields` that conditions read is asked for.
    #[doc(hidden)]
    #[inline(always)]
    fn check(&self, _fields: FieldsRead<'_>, _scratch: &Scratch) -> Result<(), Fault> {
        Ok(())
    }
}

/// A [`Row`] whose fields may be unreadable.
///
/// If any field that a condition names cannot be read, the row fails for every stream, with the
/// field's name and the host's message.
///
/// ```
/// use rowshunt::{Fault, FieldRef, Filter, Schema, Scratch, TryRow, Value};
///
/// struct Cells<'c>(&'c [&'c [u8]]);
///
/// impl TryRow for Cells<'_> {
///     fn try_value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Result<Value<'a>, Fault> {
///         Ok(str::from_utf8(self.0[field.index()]).map_err(Fault::unreadable)?.into())
///     }
/// }
///
/// let mut filter = Filter::new(&Schema::parse("state string")?, "state = 'CA'")?;
/// assert!(filter.matches(&Cells(&[b"CA"]))?);
/// let failure = filter.matches(&Cells(&[b"\xFF"])).unwrap_err();
/// assert!(failure.fault().message().starts_with("the field `state` cannot be read: invalid utf-8"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait TryRow {
    /// The value of `field`, or why it cannot be read; see [`Fault::unreadable`].
    fn try_value<'a>(
        &'a self,
        field: FieldRef<'_>,
        scratch: &'a Scratch,
    ) -> Result<Value<'a>, Fault>;
}

#[diagnostic::do_not_recommend]
impl<T: TryRow + ?Sized> Row for T {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.try_value(field, scratch).unwrap_or_default()
    }

    /// Reads every field, so that the outcome does not depend on which ones the VM comes to need.
    fn check(&self, read: FieldsRead<'_>, scratch: &Scratch) -> Result<(), Fault> {
        read.positions.iter().try_for_each(|&index| {
            let field = FieldRef { index, fields: read.fields };
            self.try_value(field, scratch).map(drop).map_err(|fault| fault.in_field(field.name()))
        })
    }
}

/// One field of a router's schema. It dereferences to the [`Field`].
#[derive(Clone, Copy)]
pub struct FieldRef<'r> {
    pub(crate) index: usize,
    pub(crate) fields: &'r [Field],
}

/// The fields that a router's conditions read.
#[derive(Clone, Copy)]
pub struct FieldsRead<'r> {
    pub(crate) positions: &'r [usize],
    /// The fields in which a batch's text has to be valid UTF-8.
    #[cfg(feature = "arrow")]
    pub(crate) decoded: &'r [u32],
    pub(crate) fields: &'r [Field],
}

impl FieldsRead<'_> {
    /// Fails a derived row, whose fields have these `names`, if the router has another schema and
    /// would read the wrong ones. A VM compares the names only when the type of its rows changes.
    #[inline(always)]
    pub fn check_names(self, names: &'static &[&str], scratch: &Scratch) -> Result<(), Fault> {
        let address = std::ptr::from_ref(names).addr();
        if scratch.checked_names.get() != address {
            self.compare_names(names)?;
            scratch.checked_names.set(address);
        }
        Ok(())
    }

    #[cold]
    fn compare_names(self, names: &[&str]) -> Result<(), Fault> {
        self.positions.iter().try_for_each(|&position| match self.fields[position].name() {
            name if names.get(position).is_some_and(|own| is_same_name(own, name)) => Ok(()),
            name => Err(fault!(
                "SCHEMA_MISMATCH",
                "the row's type does not have `{name}` where the router's schema does; \
                compile the router for that type's `schema()`"
            )),
        })
    }
}

impl FieldRef<'_> {
    /// The field's position in the schema.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }
}

impl std::ops::Deref for FieldRef<'_> {
    type Target = Field;

    #[inline]
    fn deref(&self) -> &Field {
        &self.fields[self.index]
    }
}

/// Fields past the end are NULL.
impl Row for [Value<'_>] {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        self.get(field.index).copied().unwrap_or_else(|| {
            std::hint::cold_path();
            Value::Null
        })
    }
}

impl<const N: usize> Row for [Value<'_>; N] {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.as_slice().value(field, scratch)
    }
}

impl Row for Vec<Value<'_>> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.as_slice().value(field, scratch)
    }
}
