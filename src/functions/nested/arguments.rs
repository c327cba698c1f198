//! Checking the arguments that are collections.

use super::joining::as_untyped_array;
use crate::coerce::{Bound, Coercer, Settings, UntypedReader, Widening};
use crate::functions::Call;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::Type;

/// An array, and the type of its elements.
type Elements = Result<(Expr, Type), Diagnostic>;
/// A map, and the types of its keys and values.
type Entries = Result<(Expr, Type, Type), Diagnostic>;

impl Call<'_> {
    /// An argument that may be an array.
    pub(super) fn collection(&self, index: usize) -> Bound {
        let argument = self.arg(index)?;
        Ok(as_untyped_array(self, &argument).unwrap_or(argument))
    }

    pub(super) fn array(&self, index: usize) -> Elements {
        let argument = self.collection(index)?;
        match argument.ty() {
            Type::Array(element) => Ok((argument.clone(), (**element).clone())),
            Type::Any => Ok((self.cast(argument, &Type::array(Type::Any))?, Type::Any)),
            _ => Err(self.bad_argument(index, "an array")),
        }
    }

    /// An array argument that may be a bare NULL, which only some of Spark's functions allow.
    pub(super) fn array_or_null(&self, index: usize) -> Elements {
        match self.arg(index)?.ty() {
            Type::Null => Ok((self.arg_as(index, &Type::array(Type::Null))?, Type::Null)),
            _ => self.array(index),
        }
    }

    pub(super) fn map(&self, index: usize) -> Entries {
        let argument = self.arg(index)?;
        match argument.ty() {
            Type::Map(key, value) => Ok((argument.clone(), (**key).clone(), (**value).clone())),
            Type::Any => {
                let object = self.cast(argument, &Type::map(Type::String, Type::Any))?;
                Ok((object, Type::String, Type::Any))
            }
            _ => Err(self.bad_argument(index, "a map")),
        }
    }

    pub(super) fn map_or_null(&self, index: usize) -> Entries {
        match self.arg(index)?.ty() {
            Type::Null => {
                let null = self.arg_as(index, &Type::map(Type::Null, Type::Null))?;
                Ok((null, Type::Null, Type::Null))
            }
            _ => self.map(index),
        }
    }

    /// The array that is the first argument and the value at `index`, brought to one element type.
    pub(super) fn array_and_element(
        &self,
        index: usize,
        how: Widening,
    ) -> Result<(Expr, Expr, Type), Diagnostic> {
        let ((array, element), value) = (self.array(0)?, self.arg(index)?);
        let ty = self.meet(&element, index, value.ty(), how)?;
        Ok((self.cast(array, &Type::array(ty.clone()))?, self.cast(value, &ty)?, ty))
    }

    /// The common type of `expected` and `found`, which is the type of the argument at `index`.
    /// Spark's collection functions use the legacy rules for this in both modes.
    pub(super) fn meet(
        &self,
        expected: &Type,
        index: usize,
        found: &Type,
        how: Widening,
    ) -> Result<Type, Diagnostic> {
        let legacy = Coercer::new(Settings { legacy: true, ..Settings::default() });
        let ty = legacy.widen(expected, found, how);
        ty.ok_or_else(|| self.bad_argument(index, &format!("of a type that fits {expected}")))
    }

    /// An index or a count that Spark widens to int, but never narrows.
    pub(super) fn small_integer(&self, index: usize) -> Bound {
        match self.arg(index)?.ty() {
            Type::TinyInt | Type::SmallInt | Type::Int | Type::Any | Type::Number => {
                self.arg_as(index, &Type::Int)
            }
            _ => Err(self.bad_argument(index, "an int")),
        }
    }

    /// The rules for comparing the elements if they are untyped, or else `None`.
    pub(super) fn reader_for(&self, element: &Type) -> Result<Option<UntypedReader>, Diagnostic> {
        let reader = || UntypedReader::new(&self.settings);
        (*element == Type::Any).then(reader).transpose()
    }

    pub(super) fn require_order(&self, element: &Type) -> Result<(), Diagnostic> {
        if element.is_ordered() {
            return Ok(());
        }
        Err(Diagnostic::new(format!("`{}` cannot compare values of type {element}", self.name)))
    }
}
