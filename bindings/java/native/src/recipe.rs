//! Replays on a [`Builder`] the steps that the Java class `Router.Builder` recorded.

use rowshunt::{Builder, Field, Rules, Schema, Type};

use crate::entry::{Error, Result};
use crate::function::Callback;

pub(crate) struct Recipe {
    pub builder: Builder,
    /// The source of each stream's condition.
    pub conditions: Vec<String>,
}

/// Each step is a verb and its arguments. `callbacks` has an item for each `function` step.
pub(crate) fn replay(steps: &[Vec<String>], callbacks: Vec<Callback>) -> Result<Recipe> {
    let (mut builder, mut callbacks) = (Builder::default(), callbacks.into_iter());
    let (mut conditions, mut input) = (Vec::new(), None);
    let (mut given, mut fallbacks) = (Vec::new(), Vec::new());
    for step in steps {
        match step.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["stream", name, condition] => {
                conditions.push(condition.to_owned());
                builder = builder.stream(name, condition);
            }
            ["rules", text, origin, ref step @ ..] => {
                let rules = Rules::parse(text, origin, step.first().copied())?;
                conditions.extend(rules.streams().map(|(_, condition)| condition.to_owned()));
                given.extend(rules.zone().map(|_| "zone"));
                given.extend(rules.legacy().map(|_| "legacy"));
                builder = builder.rules(&rules);
            }
            ["set", name, value] => {
                given.push(name);
                builder = builder.set(name, value)?;
            }
            ["fallback", name, value] => fallbacks.push((name, value)),
            ["parameter", name, value] => builder = builder.parameter(name, value),
            ["list", name, ref items @ ..] => builder = builder.list(name, items),
            ["ddl", ddl] => input = Some(Schema::parse(ddl)?),
            ["fields", ref fields @ ..] => {
                let fields = fields.as_chunks().0.iter().map(|&[name, ty]| field(name, ty));
                input = Some(Schema::new(fields.collect::<Result<Vec<_>>>()?));
            }
            ["function", name, purity, result, ref parameters @ ..] => {
                let callback = callbacks.next().ok_or(Error::Bug("a function has no body"))?;
                let parameters = parameters.iter().map(|ty| Ok(ty.parse()?));
                let function = callback.typed(parameters.collect::<Result<_>>()?, result.parse()?);
                let function = if purity == "pure" { function.pure() } else { function };
                builder = builder.function(name, function);
            }
            _ => return Err(Error::Bug("the jar and its native library do not match")),
        }
    }
    for (name, value) in fallbacks.into_iter().filter(|(name, _)| !given.contains(name)) {
        builder = builder.set(name, value)?;
    }
    if let Some(input) = input {
        builder = builder.for_input(&input);
    }
    Ok(Recipe { builder, conditions })
}

/// Besides Spark's types there are the two of Hop's that DDL cannot write.
fn field(name: &str, ty: &str) -> Result<Field> {
    Ok(match ty {
        "number" => Field::new(name, Type::Number),
        "timestamp_ms" => Field::new(name, Type::Timestamp).in_milliseconds(),
        _ => Field::new(name, ty.parse()?),
    })
}
