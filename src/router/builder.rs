//! Collects streams and settings.

use std::sync::Arc;

use super::compile::Compiled;
use super::{Expression, Filter, Router};
use crate::check::Checker;
use crate::coerce::Settings;
use crate::functions::{HostFunctions, IntoHostFunction};
use crate::syntax::{CompileError, Diagnostic, Source};
use crate::time::Zone;
use crate::value::{Fault, Field, Limits, List, Parameter, Schema, Timestamp, Type, folded_name};

/// Streams and settings, not yet compiled. One builder can be compiled for several schemas.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(crate) schema: Schema,
    pub(crate) streams: Vec<(String, Source)>,
    /// The errors of rules files, which are reported together with those of the conditions.
    pub(crate) malformed_rules: Vec<CompileError>,
    pub(crate) settings: Settings,
    functions: HostFunctions,
    pub(crate) zone: Option<String>,
    /// Whether [`Builder::legacy`] was called, after which a rules file cannot change the mode.
    pub(crate) mode_is_chosen: bool,
    pub(crate) first_match: bool,
    pub(crate) now: Option<Timestamp>,
    pub(super) optimize: bool,
}

/// A builder for untyped rows, in which every name is a field.
impl Default for Builder {
    fn default() -> Builder {
        Builder {
            schema: Schema::untyped(),
            streams: Vec::new(),
            malformed_rules: Vec::new(),
            settings: Settings::default(),
            functions: HostFunctions::new(),
            zone: None,
            mode_is_chosen: false,
            first_match: false,
            now: None,
            optimize: true,
        }
    }
}

impl Builder {
    /// Sets the rows' fields.
    pub fn schema(self, schema: &Schema) -> Builder {
        Builder { schema: schema.clone(), ..self }
    }

    /// A copy for data that brings its own fields, as a table does. This builder's schema then only
    /// gives types to some of them, whose values are converted as untyped ones are.
    ///
    /// ```
    /// use rowshunt::{Builder, Schema};
    ///
    /// let builder = Builder::default().set("schema", "zip int")?.stream("low", "zip < 2000");
    /// let router = builder.for_input(&Schema::parse("city string, zip string")?).build()?;
    /// assert!(!router.vm().route(&["Agawam".into(), "01001".into()]).is_default());
    /// # Ok::<(), rowshunt::CompileError>(())
    /// ```
    pub fn for_input(&self, input: &Schema) -> Builder {
        Builder { schema: self.schema.applied_to(input), ..self.clone() }
    }

    /// As [`Builder::for_input`], but the input's `string` fields are read as CSV cells are: each use
    /// decides how, and an empty one is NULL. So rules for a CSV file also suit a table of its text.
    ///
    /// ```
    /// use rowshunt::{Builder, Schema};
    ///
    /// let builder = Builder::default().for_untyped_input(&Schema::parse("a string, b string")?);
    /// let mut filter = builder.build_filter("a + 1 > 10 AND b IS NULL")?;
    /// assert!(filter.matches(&["9.5".into(), "".into()])?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn for_untyped_input(&self, input: &Schema) -> Builder {
        let cells = input.fields().iter().map(|field| match field.ty() {
            Type::String => Field::new(field.name(), Type::Any),
            _ => field.clone(),
        });
        let mut builder = self.for_input(&Schema::new(cells));
        (builder.settings.fields_are_cells, builder.settings.cells_are_raw) = (true, true);
        builder
    }

    /// Adds a stream. Its condition is Hop XML if it starts with `<`, and otherwise Spark SQL.
    pub fn stream(mut self, name: impl Into<String>, condition: impl AsRef<str>) -> Builder {
        let name = name.into();
        let source = Source::new(&name, condition.as_ref());
        self.streams.push((name, source));
        self
    }

    /// Adds streams, each a name and a condition.
    pub fn streams<N: Into<String>, C: AsRef<str>>(
        self,
        streams: impl IntoIterator<Item = (N, C)>,
    ) -> Builder {
        streams.into_iter().fold(self, |builder, (name, condition)| builder.stream(name, condition))
    }

    /// Lets conditions call a closure, or a [`HostFunction`](crate::HostFunction). The name ignores
    /// letter case, and hides a built-in function of that name.
    ///
    /// ```
    /// use rowshunt::{Router, Schema};
    ///
    /// let mut filter = Router::builder(&Schema::parse("id int, port string")?)
    ///     .function("is_vip", |id: i64| id < 100)
    ///     .function("parse_port", |text: &str| text.parse::<u16>())
    ///     .build_filter("is_vip(id) AND parse_port(port) = 443")?;
    /// assert!(filter.matches(&[7.into(), "443".into()])?);
    /// assert!(filter.matches(&[7.into(), "https".into()]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function<Signature>(
        mut self,
        name: &str,
        function: impl IntoHostFunction<Signature>,
    ) -> Builder {
        self.functions.insert(folded_name(name), function.into_host_function());
        self
    }

    /// Sends each row only to the first stream that it matches.
    pub fn first_match(self, first_match: bool) -> Builder {
        Builder { first_match, ..self }
    }

    /// Follows Spark with ANSI mode off, where most errors give NULL.
    pub fn legacy(mut self, legacy: bool) -> Builder {
        self.settings.legacy = legacy;
        self.mode_is_chosen = true;
        self
    }

    /// Sets the session's time zone, such as `Europe/Berlin` or `+05:30`. The default is UTC.
    pub fn zone(self, zone: impl Into<String>) -> Builder {
        Builder { zone: Some(zone.into()), ..self }
    }

    /// Gives `${name}` a value, which is never read as SQL or XML.
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<String>) -> Builder {
        self.settings.parameters.insert(name.into(), Parameter::Text(value.into()));
        self
    }

    /// Makes `${name}` a list, for `IN`, `LIKE ANY`, `ip_in` and the functions of arrays. Each item is
    /// read as a parameter is. The list is stored once, however many conditions and routers use it.
    ///
    /// ```
    /// let builder = rowshunt::Builder::default().list("BLOCKED", ["ann", "bob"]);
    /// let mut filter = builder.build_filter("user IN (${BLOCKED})")?;
    /// assert!(filter.matches(&["bob".into()])?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn list(
        mut self,
        name: impl Into<String>,
        items: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Builder {
        let name = name.into();
        let list = Parameter::List(Arc::new(List::new(&name, items)));
        self.settings.parameters.insert(name, list);
        self
    }

    /// Sets the Java pattern, such as `dd/MM/yyyy`, by which untyped text is read as a date or time.
    pub fn date_format(mut self, pattern: impl Into<String>) -> Builder {
        self.settings.date_format = Some(pattern.into());
        self
    }

    /// Reads untyped text as a number with a comma for its decimal point.
    pub fn decimal_comma(mut self, decimal_comma: bool) -> Builder {
        self.settings.decimal_comma = decimal_comma;
        self
    }

    /// Names the mark between groups of digits in untyped text, so that `65,535` has one reading.
    /// If it is a point, the decimal mark is a comma.
    pub fn thousands(mut self, mark: char) -> Builder {
        self.settings.thousands = Some(mark);
        self
    }

    /// Adds a text, such as `NA`, that stands for NULL anywhere in an untyped field.
    pub fn null(mut self, text: impl Into<String>) -> Builder {
        self.settings.nulls.push(text.into());
        self
    }

    /// Fixes `now()` and its kin. Otherwise the clock is read once for each row or batch.
    pub fn now(self, now: Timestamp) -> Builder {
        Builder { now: Some(now), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Builder {
        self.settings.limits = limits;
        self
    }

    /// With `false`, conditions run as they are written. That changes only the speed.
    pub fn optimize(self, optimize: bool) -> Builder {
        Builder { optimize, ..self }
    }

    /// Compiles the streams. An error holds those of all the conditions.
    pub fn build(&self) -> Result<Router, CompileError> {
        let limit = self.settings.limits.streams;
        if self.streams.len() > limit {
            let fault = Fault::limit("streams", limit);
            return Err(CompileError::unplaced(Diagnostic::new(fault.message())));
        }
        Ok(Router(Arc::new(Compiled::streams(self, &self.streams)?)))
    }

    /// Compiles one condition with these settings, and without the streams.
    pub fn build_filter(&self, condition: &str) -> Result<Filter, CompileError> {
        let stream = ("filter".to_owned(), Source::new("condition", condition));
        Ok(Filter::of(Router(Arc::new(Compiled::streams(self, &[stream])?))))
    }

    /// Compiles an expression of any type with these settings, and without the streams.
    pub fn build_expression(&self, expression: &str) -> Result<Expression, CompileError> {
        Expression::compile(self, Source::new("expression", expression))
    }

    pub(crate) fn checker(&self) -> Result<Checker, CompileError> {
        let mut settings = self.settings.clone();
        settings.notation().map_err(CompileError::unplaced)?;
        if let Some(name) = &self.zone {
            settings.zone = Zone::parse(name).ok_or_else(|| {
                let unknown = Diagnostic::new(format!("unknown time zone `{name}`"));
                CompileError::unplaced(unknown.help("a zone is like `Europe/Berlin` or `+05:30`"))
            })?;
        }
        Ok(Checker::new(&self.schema, settings).with_functions(self.functions.clone()))
    }
}
