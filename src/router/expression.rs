//! Computing a value rather than a route.

use std::sync::Arc;

use super::compile::Compiled;
use super::{Builder, Failure, Router, Vm};
use crate::syntax::{CompileError, Source, Warning};
use crate::value::{OwnedValue, Type, Value};
use crate::vm::{FieldRef, Row};

/// An expression of any type, with the scratch space to run it. Clone it for each thread.
///
/// ```
/// use rowshunt::{Router, Schema, Type};
///
/// let schema = Schema::parse("n int")?;
/// let mut half = Router::builder(&schema).build_expression("n / 2")?;
/// assert_eq!(*half.ty(), Type::Double);
/// assert_eq!(half.text(&[7.into()])?, Some("3.5"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    pub(super) vm: Vm,
    ty: Type,
}

/// Positions among the compiled routines.
pub(super) const VALUE: usize = 0;
pub(super) const TEXT: usize = 1;

impl Expression {
    pub(super) fn compile(builder: &Builder, source: Source) -> Result<Expression, CompileError> {
        let (compiled, ty) = Compiled::expression(builder, source)?;
        Ok(Expression { vm: Router(Arc::new(compiled)).vm(), ty })
    }

    /// The type of the expression's values.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The fields that it reads, in the schema's order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldRef<'_>> {
        self.vm.router.fields()
    }

    #[cfg(feature = "files")]
    pub(crate) fn projection(&self) -> Arc<crate::json::Projection> {
        self.vm.router.projection()
    }

    /// What compiled but is probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        self.vm.router.warnings()
    }

    /// The expression's value for `row`.
    pub fn value<'a, R: Row + ?Sized>(&'a mut self, row: &'a R) -> Result<Value<'a>, Failure> {
        self.vm.evaluate(VALUE, row)
    }

    /// The expression's value for `row`, in a form that outlives the row and the next call.
    pub fn owned_value<R: Row + ?Sized>(&mut self, row: &R) -> Result<OwnedValue, Failure> {
        self.value(row).map(OwnedValue::from)
    }

    /// The expression's value for `row`, cast to string; `None` is NULL.
    pub fn text<'a, R: Row + ?Sized>(&'a mut self, row: &'a R) -> Result<Option<&'a str>, Failure> {
        self.vm.evaluate(TEXT, row).map(|value| match value {
            Value::Text(text) => Some(text),
            _ => None,
        })
    }
}
