//! Each engine, set up to route rows by a list of conditions in its own language.

use cel::common::types::{CelBool, CelDouble, CelInt, CelString};
use cel::common::value::CowVal;
use cel::context::VariableResolver;
use rowshunt::{Router, Row, Schema};
use wirefilter::{ExecutionContext, Scheme};

use crate::mask;

pub fn rowshunt<R: Row>(schema: &str, conditions: &[impl AsRef<str>]) -> impl FnMut(&R) -> u64 {
    let streams =
        conditions.iter().enumerate().map(|(at, condition)| (format!("s{at}"), condition));
    let mut vm =
        Router::builder(&Schema::parse(schema).unwrap()).streams(streams).build().unwrap().vm();
    move |row| vm.route(row).mask().words()[0]
}

/// `hand_over` sets only the fields that the conditions read, in a context that is reused.
pub fn wirefilter<'r, R: 'r>(
    scheme: &'r Scheme,
    conditions: &[impl AsRef<str>],
    hand_over: impl Fn(&'r R, &mut ExecutionContext<'r>),
) -> impl FnMut(&'r R) -> u64 {
    let filters: Vec<_> =
        conditions.iter().map(|text| scheme.parse(text.as_ref()).unwrap().compile()).collect();
    let mut context = ExecutionContext::new(scheme);
    move |row| {
        hand_over(row, &mut context);
        mask(filters.iter().map(|filter| filter.execute(&context).unwrap()))
    }
}

/// A variable's value for CEL.
pub enum Variable<'r> {
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(&'r str),
}

struct Resolver<'r, R>(&'r R, for<'a> fn(&'a R, &str) -> Variable<'a>);

impl<R: Sync> VariableResolver for Resolver<'_, R> {
    fn resolve<'b>(&'b self, name: &str) -> Option<CowVal<'b, 'b>> {
        Some(match self.1(self.0, name) {
            Variable::Bool(value) => CowVal::owned(CelBool::from(value)),
            Variable::Int(value) => CowVal::owned(CelInt::from(value)),
            Variable::Double(value) => CowVal::owned(CelDouble::from(value)),
            Variable::Text(value) => CowVal::owned(CelString::from(value)),
        })
    }
}

/// Variables are borrowed from the row when a condition asks for them.
pub fn cel<R: Sync>(
    conditions: &[impl AsRef<str>],
    variable: for<'a> fn(&'a R, &str) -> Variable<'a>,
) -> impl FnMut(&R) -> u64 {
    let programs: Vec<_> =
        conditions.iter().map(|text| cel::Program::compile(text.as_ref()).unwrap()).collect();
    let root = cel::Context::default();
    move |row| {
        let resolver = Resolver(row, variable);
        let mut context = root.new_inner_scope();
        context.set_variable_resolver(&resolver);
        mask(
            programs
                .iter()
                .map(|program| program.execute(&context).unwrap() == cel::Value::Bool(true)),
        )
    }
}
