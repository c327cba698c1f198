//! The fields that conditions may name.

use super::{DottedName, Type, is_same_name};

/// A named, typed part of every row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    name: String,
    ty: Type,
    arrives_untyped: bool,
    in_milliseconds: bool,
    /// Whether an open schema gained it only as one spelling of a dotted name.
    pub(crate) is_optional: bool,
    /// The dotted names that a router looks for in it, each with the number of parts that its own
    /// name covers.
    pub(crate) paths: Vec<(DottedName, usize)>,
}

impl Field {
    /// A field whose values have the type `ty`.
    pub fn new(name: impl Into<String>, ty: Type) -> Field {
        Field {
            name: name.into(),
            ty,
            arrives_untyped: false,
            in_milliseconds: false,
            is_optional: false,
            paths: Vec::new(),
        }
    }

    /// A field whose values arrive untyped, as CSV cells do, and are converted to `ty` when read.
    pub fn declared(name: impl Into<String>, ty: Type) -> Field {
        Field { arrives_untyped: true, ..Field::new(name, ty) }
    }

    /// Marks a timestamp field as no finer than milliseconds, which makes it Hop's Date.
    #[must_use]
    pub fn in_milliseconds(self) -> Field {
        Field { in_milliseconds: true, ..self }
    }

    /// The name, as the schema spells it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that conditions see.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// Whether data may well lack it. Under an open schema, `log.level` reads both the field `log`
    /// and the field `log.level`, and a row needs only one of them.
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// The type of its values in a row, before any conversion to a declared type.
    #[inline]
    pub(crate) fn arriving_ty(&self) -> &Type {
        if self.arrives_untyped { &Type::Any } else { &self.ty }
    }

    pub(crate) fn is_in_milliseconds(&self) -> bool {
        self.in_milliseconds
    }
}

/// The fields of a row, in order.
///
/// ```
/// use rowshunt::{Field, Schema, Type};
///
/// let schema = Schema::new([Field::new("id", Type::BigInt), Field::new("note", Type::Any)]);
/// assert_eq!(schema.fields()[1].name(), "note");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schema {
    fields: Vec<Field>,
    open: bool,
}

impl Schema {
    /// A schema of exactly these fields.
    pub fn new(fields: impl IntoIterator<Item = Field>) -> Schema {
        Schema { fields: fields.into_iter().collect(), open: false }
    }

    /// A schema in which every name is an untyped field, as suits JSON.
    pub fn untyped() -> Schema {
        Schema::default().open()
    }

    /// Lets conditions name further fields, which are untyped and follow the listed ones.
    #[must_use]
    pub fn open(self) -> Schema {
        Schema { open: true, ..self }
    }

    /// The listed fields.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The fields of `input`, with the types that this schema gives to some of them. An open `input`
    /// also gains the fields that only this schema lists.
    pub(crate) fn applied_to(&self, input: &Schema) -> Schema {
        let namesake = |schema: &Schema, field: &Field| {
            schema.fields.iter().find(|other| is_same_name(&other.name, &field.name)).cloned()
        };
        let retyped = input.fields.iter().map(|field| match namesake(self, field) {
            Some(given) if given.ty != field.ty => Field::declared(&field.name, given.ty),
            _ => field.clone(),
        });
        let added =
            self.fields.iter().filter(|given| input.open && namesake(input, given).is_none());
        let added = added.map(|given| Field::declared(&given.name, given.ty.clone()));
        Schema { fields: retyped.chain(added).collect(), open: input.open }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open
    }
}
