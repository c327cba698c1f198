//! The `#[row(...)]` attribute.

use syn::ext::IdentExt;
use syn::{Attribute, Ident, LitInt, LitStr, Token, parenthesized};

const MAX_PRECISION: u8 = 38;

/// What the attributes of one field or variant ask for.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) rename: Option<String>,
    pub(crate) skip: bool,
    /// A precision and a scale.
    pub(crate) decimal: Option<(u8, u8)>,
}

impl Options {
    /// Any option that is not among the `allowed` ones is an error.
    pub(crate) fn parse(attributes: &[Attribute], allowed: &[&str]) -> syn::Result<Options> {
        let mut options = Options::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("row")) {
            attribute.parse_nested_meta(|option| {
                match allowed.iter().find(|name| option.path.is_ident(name)) {
                    Some(&"rename") => {
                        options.rename = Some(option.value()?.parse::<LitStr>()?.value());
                    }
                    Some(&"skip") => options.skip = true,
                    Some(&"decimal") => {
                        let numbers;
                        parenthesized!(numbers in option.input);
                        let precision = numbers.parse::<LitInt>()?.base10_parse()?;
                        numbers.parse::<Token![,]>()?;
                        let scale = numbers.parse::<LitInt>()?.base10_parse()?;
                        if !(1..=MAX_PRECISION).contains(&precision) || scale > precision {
                            let rule = "a decimal has 1 to 38 digits, and no larger a scale";
                            return Err(option.error(rule));
                        }
                        options.decimal = Some((precision, scale));
                    }
                    _ if allowed.is_empty() => return Err(option.error("no option applies here")),
                    _ => {
                        let known = allowed.join("`, `");
                        return Err(option.error(format!("the options here are `{known}`")));
                    }
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    /// The name that conditions use for the field or variant called `own`.
    pub(crate) fn name(&self, own: &Ident) -> String {
        self.rename.clone().unwrap_or_else(|| own.unraw().to_string())
    }
}
