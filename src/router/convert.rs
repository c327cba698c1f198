//! Conditions rewritten in the other dialect.

use hashbrown::HashSet;

use super::Builder;
use crate::hop::{self, xml::is_xml};
use crate::syntax::{CompileError, Source, Warning};

/// A language of conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A Spark SQL predicate for WHERE.
    Sql,
    /// The `<condition>` of Hop's Filter Rows.
    Hop,
}

/// A condition in another dialect, which matches the same rows but for what its warnings say.
#[derive(Clone, Debug)]
pub struct Converted {
    text: String,
    warnings: Vec<Warning>,
}

impl Converted {
    /// The condition.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it can differ from its source, and what is odd in that source.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Builder {
    /// Rewrites a condition for rows of this builder's schema, with its parameters filled in.
    /// One that is in the dialect `to` already is only checked.
    ///
    /// ```
    /// use rowshunt::{Dialect, Router, Schema};
    ///
    /// let builder = Router::builder(&Schema::parse("state string, floor int")?);
    /// let xml = builder.convert("state = 'FL' AND NOT floor > 3", Dialect::Hop)?;
    /// let sql = builder.convert(xml.text(), Dialect::Sql)?;
    /// assert_eq!(sql.text(), "state = 'FL' AND floor <= 3");
    /// assert!(builder.convert("floor % 2 = 0", Dialect::Hop).is_err());
    /// # Ok::<(), rowshunt::CompileError>(())
    /// ```
    pub fn convert(&self, condition: &str, to: Dialect) -> Result<Converted, CompileError> {
        self.convert_source(&Source::new("condition", condition), to)
    }

    pub(crate) fn convert_source(
        &self,
        source: &Source,
        to: Dialect,
    ) -> Result<Converted, CompileError> {
        let (checker, condition) = (self.checker()?, &*source.text);
        let text = checker.condition(0, condition).and_then(|_| match (is_xml(condition), to) {
            (true, Dialect::Sql) => hop::to_sql(condition, &checker),
            (false, Dialect::Hop) => hop::to_hop(condition, &checker),
            _ => Ok(condition.to_owned()),
        });
        let text = text.map_err(|error| CompileError::new(error, source))?;
        let (mut warnings, mut seen) = (checker.coercer().take_warnings(), HashSet::new());
        warnings.retain(|warning| seen.insert(warning.message.clone()));
        let warnings = warnings.into_iter().map(|warning| Warning::new(warning, source)).collect();
        Ok(Converted { text, warnings })
    }
}
