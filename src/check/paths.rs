//! Dotted names. `log.level` is the member `level` of `log`, or failing that a field or a key that
//! is spelt `log.level`.

use super::Checker;
use crate::coerce::Bound;
use crate::functions;
use crate::ir::{Expr, Hint};
use crate::syntax::{Ast, Kind};
use crate::value::{DottedName, Type};

/// Each part of a name adds a field to look for, so keys are tried only up to this many parts.
const LONGEST_PATH: usize = 16;

/// The expression that a chain of members starts from, and their names in order.
pub(super) fn split<'a, 's>(mut ast: &'a Ast<'s>) -> (&'a Ast<'s>, Vec<&'a str>) {
    let mut names = Vec::new();
    while let Kind::Member(name) = &ast.kind
        && names.len() < LONGEST_PATH
    {
        names.insert(0, &**name);
        ast = &ast.children[0];
    }
    (ast, names)
}

impl Checker {
    /// `base[key]`
    pub(super) fn extract(&self, base: Expr, key: Expr) -> Bound {
        self.memo.call("[]", vec![base, key], |operands| {
            functions::extract(&self.coercer, operands[0].clone(), operands[1].clone())
        })
    }

    /// The value that `names` lead to from `base`.
    pub(super) fn members(&self, base: Expr, names: &[&str]) -> Bound {
        let through = |taken: usize| {
            let member = self.extract(base.clone(), self.text(&names[..taken].join(".")))?;
            self.members(member, &names[taken..])
        };
        match base.ty() {
            _ if names.is_empty() => Ok(base),
            Type::Any if names.len() > 1 => self.follow(names, vec![(0, base)], Hint::None),
            Type::Struct(_) => through(1)
                .or_else(|error| (2..=names.len()).find_map(|n| through(n).ok()).ok_or(error)),
            _ => through(1),
        }
    }

    /// The value of a dotted name that starts at the row. A typed field settles at once which
    /// spelling is meant, and among untyped ones each row does.
    pub(super) fn path(&self, names: &[&str]) -> Bound {
        let path = DottedName::new(names);
        let (mut starts, mut declared, mut error) = (Vec::new(), None, None);
        for taken in 1..=names.len() {
            let (name, is_whole) = (path.key(0..taken), taken == names.len());
            let mut fields = self.fields.borrow_mut();
            let may_add = fields.is_open() && error.is_none();
            // A CSV cell has no members, so only the whole name can be a column.
            let is_cell_base = self.coercer.settings.fields_are_cells
                && !is_whole
                && (may_add || fields.contains(path.as_str()));
            if is_cell_base || !(may_add || fields.contains(name)) {
                continue;
            }
            let position = fields.position_on_path(name)?;
            let field = &fields.list()[position];
            if *field.arriving_ty() == Type::Any && (is_whole || *field.ty() == Type::Any) {
                declared = Some(field.ty().clone());
                fields.note_path(position, &path, taken);
                starts.push((taken, fields.arriving(position, &self.coercer)));
                continue;
            }
            let base = fields.read(position, &self.coercer)?;
            drop(fields);
            match self.members(base, &names[taken..]) {
                Ok(value) if starts.is_empty() || may_add => return Ok(value),
                Ok(value) => {
                    starts.push((names.len(), self.coercer.cast(value, &Type::Any)?));
                    break;
                }
                Err(own) => error = error.or(Some(own)),
            }
        }
        let Some(ty) = declared else {
            return Err(error.unwrap_or_else(|| self.fields.borrow().unknown_path(&path)));
        };
        let value = match &starts[..] {
            [(taken, only)] if names.len() - taken <= 1 => {
                self.members(only.clone(), &names[*taken..])
            }
            _ => self.follow(names, starts, Hint::FieldPath),
        };
        self.coercer.cast(value?, &ty)
    }

    /// `starts` are untyped values, each with the number of `names` that lead to it.
    fn follow(&self, names: &[&str], starts: Vec<(usize, Expr)>, hint: Hint) -> Bound {
        let key = names.iter().map(|name| self.text(name));
        let key = key.chain(starts.iter().map(|(_, start)| start.clone())).collect();
        self.memo.call(if hint == Hint::None { "members" } else { "path" }, key, |_| {
            Ok(functions::follow(&self.coercer, DottedName::new(names), starts, hint))
        })
    }
}
