//! One call of a function, as its entry sees it.

use std::ops::Deref;
use std::sync::Arc;

use crate::coerce::{Bound, Coercer};
use crate::ir::{Expr, Kernel, Lambda};
use crate::syntax::Diagnostic;
use crate::value::{List, Type, Value};

/// Checks a lambda's body, given the types of the parameters that its function offers.
type BindLambda<'c> = Box<dyn Fn(&[Type]) -> Result<Lambda, Diagnostic> + 'c>;

pub(crate) enum Argument<'c> {
    Value(Expr),
    List(&'c Arc<List>),
    Lambda(BindLambda<'c>),
}

/// A call that is being bound. Its number of arguments is one that the signature allows.
pub(crate) struct Call<'c> {
    pub(crate) coercer: &'c Coercer,
    /// The name that was used, in lower case.
    pub(crate) name: &'static str,
    pub(crate) arguments: Vec<Argument<'c>>,
}

impl Deref for Call<'_> {
    type Target = Coercer;

    fn deref(&self) -> &Coercer {
        self.coercer
    }
}

impl Call<'_> {
    pub(crate) fn len(&self) -> usize {
        self.arguments.len()
    }

    /// An argument as it was written.
    pub(crate) fn arg(&self, index: usize) -> Bound {
        match self.arguments.get(index) {
            Some(Argument::Value(expr)) => Ok(expr.clone()),
            Some(Argument::List(list)) => self.list_as_array(list),
            Some(Argument::Lambda(_)) => Err(self.bad_argument(index, "a value, not a lambda")),
            None => Err(self.bad_argument(index, "given")),
        }
    }

    /// The list parameter at `index`, for a function that can do better than read it as an array.
    pub(crate) fn list(&self, index: usize) -> Option<&Arc<List>> {
        match self.arguments.get(index)? {
            Argument::List(list) => Some(list),
            _ => None,
        }
    }

    /// All the arguments as they were written.
    pub(crate) fn args(&self) -> Result<Vec<Expr>, Diagnostic> {
        (0..self.len()).map(|index| self.arg(index)).collect()
    }

    /// An argument, implicitly cast to `ty`.
    pub(crate) fn arg_as(&self, index: usize, ty: &Type) -> Bound {
        let argument = self.arg(index)?;
        if *argument.ty() == Type::Any {
            // An untyped argument suits every type, so an error here is about a setting.
            return self.coerce(argument, ty);
        }
        self.coerce(argument, ty).map_err(|error| Diagnostic {
            help: error.help,
            ..self.bad_argument(index, &format!("of type {ty}"))
        })
    }

    /// An optional argument, implicitly cast to `ty`.
    pub(crate) fn arg_or<'a>(
        &self,
        index: usize,
        ty: &Type,
        default: impl Into<Value<'a>>,
    ) -> Bound {
        if index < self.len() {
            self.arg_as(index, ty)
        } else {
            Ok(Expr::constant(default, ty.clone()))
        }
    }

    /// The lambda at `index`, checked with parameters of these types.
    pub(crate) fn lambda(&self, index: usize, parameters: &[Type]) -> Result<Lambda, Diagnostic> {
        match self.arguments.get(index) {
            Some(Argument::Lambda(bind)) => bind(parameters),
            // As in Spark, a plain value stands for a lambda that ignores its arguments.
            _ => Ok(Lambda { parameters: 0..0, body: self.arg(index)? }),
        }
    }

    /// Casts the arguments to `parameters` and calls `kernel`, which is all that most entries need.
    pub(crate) fn apply(&self, parameters: &[Type], result: Type, kernel: Kernel) -> Bound {
        let arguments = parameters.iter().enumerate().map(|(index, ty)| self.arg_as(index, ty));
        Ok(kernel.call(arguments.collect::<Result<Vec<_>, _>>()?, result))
    }

    /// An error that points at an argument, and says that it must be `expected`.
    pub(crate) fn bad_argument(&self, index: usize, expected: &str) -> Diagnostic {
        let message = format!("argument {} of `{}` must be {expected}", index + 1, self.name);
        match self.arguments.get(index) {
            Some(Argument::Value(expr)) => {
                Diagnostic::new(format!("{message}, but its type is {}", expr.ty())).at(expr.span())
            }
            Some(Argument::List(list)) => {
                Diagnostic::new(format!("{message}, but `{}` is a list", list.name()))
            }
            _ => Diagnostic::new(message),
        }
    }
}
