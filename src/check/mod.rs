//! Names, types and coercions: from a condition's text to a typed expression.

mod calls;
mod checker;
mod fields;
mod hop;
mod lists;
mod literal;
mod members;
mod memo;
mod paths;
mod refused;
mod slips;
mod sql;

pub(crate) use self::checker::Checker;
use crate::coerce::{Bound, Settings};
use crate::hop::Use;
use crate::hop::xml::is_xml;
use crate::syntax::{self, Diagnostic};

impl Checker {
    /// Checks SQL or Hop XML as the boolean condition of stream number `source`.
    pub(crate) fn condition(&self, source: u32, text: &str) -> Bound {
        self.boolean(self.check(source, text, Use::Condition)?)
    }

    /// Checks SQL or Hop XML as an expression of any type.
    pub(crate) fn expression(&self, source: u32, text: &str) -> Bound {
        self.check(source, text, Use::Value)
    }

    fn check(&self, source: u32, text: &str, how: Use) -> Bound {
        if is_xml(text) {
            return crate::hop::lower(text, source, how, self);
        }
        let Settings { parameters, limits, .. } = &self.coercer.settings;
        let ast =
            syntax::parse_sql(text, parameters, limits).map_err(Diagnostic::for_any_schema)?;
        slips::find(&ast, text).into_iter().for_each(|warning| self.coercer.warn(warning));
        self.sql(source, &ast)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Schema;

    fn is_one_node(first: &str, second: &str) -> bool {
        let schema = Schema::parse("s string, n int, x double").unwrap();
        let checker = Checker::new(&schema, Settings::default());
        let [first, second] = [first, second].map(|text| checker.expression(0, text).unwrap());
        first.id() == second.id()
    }

    #[test]
    fn equal_expressions_are_one_node() {
        assert!(is_one_node("upper(s) || 'a'", "concat(UPPER(`S`), \"a\")"));
        assert!(is_one_node("n + CAST('1' AS int) <> 2", "(n + '1'::int) != 2"));
    }

    #[test]
    fn constants_that_only_compare_equal_stay_apart() {
        assert!(!is_one_node("x * 0D", "x * -0D"));
        assert!(!is_one_node("n + 1", "n + 1L"));
    }
}
