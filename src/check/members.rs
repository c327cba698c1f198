//! Structs, whose members take their names from how their values were written, and `*`.

use super::sql::Scope;
use crate::coerce::Bound;
use crate::ir::Expr;
use crate::syntax::{Ast, Diagnostic, Kind, Literal};
use crate::value::Type;

impl Scope<'_> {
    /// `struct(a, b AS c)` and `(a, b)`.
    pub(super) fn structure(self, ast: &Ast<'_>) -> Bound {
        let mut members = Vec::new();
        for child in &ast.children {
            let value = match child.kind {
                Kind::Star => {
                    members.extend(self.expand(child)?);
                    continue;
                }
                Kind::Alias(_) => &child.children[0],
                _ => child,
            };
            let numbered = || format!("col{}", members.len() + 1);
            members.push((name_of(child).map_or_else(numbered, str::to_owned), self.check(value)?));
        }
        let pairs = members.into_iter().flat_map(|(name, value)| [self.checker.text(&name), value]);
        self.checker.builtin("named_struct", pairs.collect())
    }

    /// A call of `arrays_zip`, with the members of its structs named after its arguments.
    pub(super) fn zipped(self, ast: &Ast<'_>) -> Bound {
        let zipped = self.call("arrays_zip", ast)?;
        let Type::Array(row) = zipped.ty() else { return Ok(zipped) };
        let Type::Struct(members) = &**row else { return Ok(zipped) };
        let mut members = members.to_vec();
        for ((name, _), argument) in members.iter_mut().zip(&ast.children) {
            if let Some(written) = name_of(argument) {
                written.clone_into(name);
            }
        }
        Ok(zipped.retyped(Type::array(Type::Struct(members.into()))))
    }

    /// The names and values that `*` or `a.*` stands for.
    pub(super) fn expand(self, star: &Ast<'_>) -> Result<Vec<(String, Expr)>, Diagnostic> {
        let Some(base) = star.children.first() else { return self.every_field(star) };
        let base = self.check(base)?;
        let Type::Struct(members) = base.ty() else {
            let message = format!("`.*` needs a struct, but this is of type {}", base.ty());
            return Err(Diagnostic::new(message).at(base.span()));
        };
        let named = members.iter().map(|(name, _)| {
            let value = self.checker.extract(base.clone(), self.checker.text(name))?;
            Ok((name.clone(), value.at(self.place(star))))
        });
        named.collect()
    }

    fn every_field(self, star: &Ast<'_>) -> Result<Vec<(String, Expr)>, Diagnostic> {
        let mut fields = self.checker.fields.borrow_mut();
        if fields.is_open() {
            return Err(Diagnostic::new("`*` needs a schema that lists every field").at(star.span));
        }
        let named = (0..fields.list().len()).map(|position| {
            let value = fields.read(position, &self.checker.coercer)?.at(self.place(star));
            Ok((fields.list()[position].name().to_owned(), value))
        });
        named.collect()
    }
}

fn name_of<'a>(ast: &'a Ast<'_>) -> Option<&'a str> {
    match &ast.kind {
        Kind::Name(name) | Kind::Member(name) | Kind::Alias(name) => Some(name),
        Kind::Index if let Kind::Literal(Literal::Text(key)) = &ast.children[1].kind => Some(key),
        _ => None,
    }
}
