//! Checks a SQL AST. Operators and special forms become calls of registry entries, so the rules
//! for types all stand with the functions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::lists::{as_list, refuse_list, refuse_packed_list};
use super::{Checker, literal, paths};
use crate::coerce::{Bound, CastMode};
use crate::functions::Argument;
use crate::ir::{Expr, Lambda, Node, Place};
use crate::syntax::{Ast, Diagnostic, Kind, Predicate, Quantifier};
use crate::value::{Fault, Limits, Type, folded_name, is_same_name, recurse};

/// Functions that may be written without brackets, where no field has their name.
const BARE_FUNCTIONS: [&str; 2] = ["current_date", "current_timestamp"];
/// Refused functions that Spark allows without brackets. In an open schema these names are fields.
const BARE_REFUSED: [&str; 3] = ["current_time", "current_user", "session_user"];

/// Where an expression stands: in which stream, and inside which lambdas.
#[derive(Clone, Copy)]
pub(super) struct Scope<'c> {
    pub(super) checker: &'c Checker,
    source: u32,
    /// The parameters of the enclosing lambdas by lower-case name, outermost first.
    variables: &'c [(String, Expr)],
}

impl Checker {
    /// Checks a SQL expression, or a part of one that is outside any lambda.
    pub(crate) fn sql(&self, source: u32, ast: &Ast<'_>) -> Bound {
        Scope::new(self, source).check(ast)
    }
}

impl<'c> Scope<'c> {
    fn new(checker: &'c Checker, source: u32) -> Scope<'c> {
        Scope { checker, source, variables: &[] }
    }

    pub(super) fn check(self, ast: &Ast<'_>) -> Bound {
        let expr = recurse(|| self.node(ast)).map_err(|error| error.at(ast.span))?;
        if matches!(ast.kind, Kind::Call(_)) {
            let limits = &self.checker.coercer.settings.limits;
            check_type_size(expr.ty(), limits).map_err(|error| error.at(ast.span))?;
        }
        if let Node::Constant(constant) = expr.node()
            && !matches!(ast.kind, Kind::Literal(_))
        {
            let counted = self.checker.coercer.count_compiled(constant.bytes());
            counted.map_err(|error| error.at(ast.span))?;
        }
        let expr = expr.written(matches!(ast.kind, Kind::Literal(_)));
        Ok(self.checker.memo.constant(expr).at(self.place(ast)))
    }

    pub(super) fn place(self, ast: &Ast<'_>) -> Place {
        Place { source: self.source, span: ast.span }
    }

    fn children(self, ast: &Ast<'_>) -> Result<Vec<Expr>, Diagnostic> {
        ast.children.iter().map(|child| self.check(child)).collect()
    }

    fn node(self, ast: &Ast<'_>) -> Bound {
        let checker = self.checker;
        let first = || self.check(&ast.children[0]);
        match &ast.kind {
            Kind::Literal(literal) => literal::constant(&checker.coercer, literal),
            Kind::Name(name) => self.name(name),
            Kind::Member(_) => self.member(ast),
            Kind::Index => checker.extract(first()?, self.check(&ast.children[1])?),
            Kind::Operator(name) => {
                ast.children.iter().filter(|_| *name != "||").try_for_each(refuse_list)?;
                checker.builtin(name, self.children(ast)?)
            }
            Kind::Not => checker.builtin("not", self.children(ast)?),
            Kind::And => checker.builtin("and", self.children(ast)?),
            Kind::Or => checker.builtin("or", self.children(ast)?),
            Kind::Call(name) if checker.host_functions.contains_key(&**name) => {
                checker.call_host(name, self.children(ast)?)
            }
            Kind::Call(name) if name == "struct" => self.structure(ast),
            Kind::Call(name) if name == "arrays_zip" => self.zipped(ast),
            Kind::Call(name) => self.call(name, ast),
            Kind::Cast { to, or_null: false } => checker.coercer.cast(first()?, to),
            Kind::Cast { to, or_null: true } => {
                checker.coercer.cast_in(CastMode::Try, first()?, to)
            }
            Kind::Case { has_subject } => self.case(ast, *has_subject),
            Kind::Predicate { test, negated } => self.predicate(ast, *test, *negated),
            Kind::Star => Err(Diagnostic::new("`*` can only be an argument of a function")),
            Kind::Alias(_) => Err(Diagnostic::new("AS can only name a member of a struct")),
            Kind::Named(_) => Err(Diagnostic::new("this function takes no named argument")),
            Kind::Lambda(_) => Err(Diagnostic::new("this function takes no lambda")),
            Kind::HopLeaf { .. } | Kind::HopGroup { .. } => Err(Diagnostic::new("this is not SQL")),
        }
    }

    /// The parameter of the innermost lambda that has one of this name.
    fn variable(self, name: &str) -> Option<&'c Expr> {
        let found = self.variables.iter().rfind(|(known, _)| is_same_name(known, name));
        found.map(|(_, variable)| variable)
    }

    fn name(self, name: &str) -> Bound {
        if let Some(variable) = self.variable(name) {
            return Ok(variable.clone());
        }
        let lower = folded_name(name);
        if BARE_FUNCTIONS.contains(&&*lower) && !self.checker.fields.borrow().contains(name) {
            return self.checker.builtin(&lower, Vec::new());
        }
        match self.checker.field(name) {
            Err(_) if BARE_REFUSED.contains(&&*lower) => self.checker.builtin(&lower, Vec::new()),
            field => field.map(|(expr, _)| expr),
        }
    }

    /// `a.b`, with any further members.
    fn member(self, ast: &Ast<'_>) -> Bound {
        let (base, mut names) = paths::split(ast);
        if let Kind::Name(name) = &base.kind
            && self.variable(name).is_none()
        {
            names.insert(0, name);
            return self.checker.path(&names);
        }
        match self.check(base)? {
            base if *base.ty() == Type::Null && matches!(base.node(), Node::Variable(_)) => {
                Err(Diagnostic::new("a parameter of type void has no members"))
            }
            base => self.checker.members(base, &names),
        }
    }

    pub(super) fn call(self, name: &str, ast: &Ast<'_>) -> Bound {
        let callee = self.checker.callee(name)?;
        if name == "array" {
            if let [only] = &ast.children[..]
                && let Some(list) = as_list(only)
            {
                return self.checker.coercer.list_as_array(list);
            }
            ast.children.iter().try_for_each(refuse_packed_list)?;
        }
        let mut arguments = Vec::with_capacity(ast.children.len());
        for child in &ast.children {
            match &child.kind {
                Kind::Lambda(names) => arguments.push(Argument::Lambda(Box::new(move |types| {
                    self.lambda(names, types, &child.children[0])
                        .map_err(|error| error.at(child.span))
                }))),
                Kind::Star => {
                    let fields = self.expand(child)?.into_iter();
                    arguments.extend(fields.map(|(_, value)| Argument::Value(value)));
                }
                _ if let Some(list) = as_list(child) => arguments.push(Argument::List(list)),
                _ => arguments.push(Argument::Value(self.check(child)?)),
            }
        }
        self.checker.call(callee, arguments)
    }

    /// Checks a lambda, given the types of the parameters that its function offers. It may name fewer.
    fn lambda(
        self,
        names: &[Cow<'_, str>],
        types: &[Type],
        body: &Ast<'_>,
    ) -> Result<Lambda, Diagnostic> {
        if names.len() > types.len() {
            let message =
                format!("this lambda has {} parameters, but is given {}", names.len(), types.len());
            return Err(Diagnostic::new(message));
        }
        let (outer, mut variables) = (self.variables.len(), self.variables.to_vec());
        for (name, ty) in names.iter().zip(types) {
            let lower = folded_name(name);
            if variables[outer..].iter().any(|(known, _)| *known == lower) {
                return Err(Diagnostic::new(format!("this lambda has two parameters `{name}`")));
            }
            variables.push((lower, Expr::variable(variables.len() as u32, ty.clone())));
        }
        let body = Scope { variables: &variables, ..self }.check(body)?;
        Ok(Lambda { parameters: outer as u32..variables.len() as u32, body })
    }

    fn case(self, ast: &Ast<'_>, has_subject: bool) -> Bound {
        let mut parts = self.children(ast)?;
        if has_subject {
            let subject = parts.remove(0);
            for [when, _] in parts.as_chunks_mut().0 {
                let equal = self.checker.builtin("=", vec![subject.clone(), when.clone()]);
                *when = equal.map_err(|error| error.at(when.span()))?.at(when.place());
            }
        }
        self.checker.builtin("when", parts)
    }

    fn predicate(self, ast: &Ast<'_>, test: Predicate, negated: bool) -> Bound {
        let call = |name, arguments| Ok(self.checker.builtin(name, arguments)?.at(self.place(ast)));
        let negate_if =
            |negated: bool, expr: Expr| if negated { call("not", vec![expr]) } else { Ok(expr) };
        let null_test = if negated { "isnotnull" } else { "isnull" };
        let takes_items = matches!(test, Predicate::In | Predicate::MatchMany(..));
        let (mut operands, mut lists) = (Vec::new(), Vec::new());
        for (position, child) in ast.children.iter().enumerate() {
            if !takes_items || position == 0 {
                refuse_list(child)?;
            } else if let Some(list) = as_list(child) {
                lists.push(list);
                continue;
            } else {
                refuse_packed_list(child)?;
            }
            operands.push(self.check(child)?);
        }
        match test {
            Predicate::Between => negate_if(negated, call("between", operands)?),
            Predicate::In if lists.is_empty() => negate_if(negated, call("in", operands)?),
            Predicate::In => {
                let subject = operands[0].clone();
                let listed =
                    lists.iter().map(|list| self.checker.is_in_list(subject.clone(), list));
                let written = (operands.len() > 1).then(|| call("in", operands));
                negate_if(negated, Expr::or(listed.chain(written).collect::<Result<Vec<_>, _>>()?))
            }
            Predicate::Match(name) => negate_if(negated, call(name, operands)?),
            Predicate::DistinctFrom => negate_if(!negated, call("<=>", operands)?),
            Predicate::Null => call(null_test, operands),
            // Spark asks for a boolean, but forgets that once it has resolved a name in the operand.
            Predicate::Unknown => match (&ast.children[0].kind, operands[0].ty()) {
                (Kind::Literal(_), ty) if *ty != Type::Null => {
                    call(null_test, vec![self.checker.boolean(operands.remove(0))?])
                }
                _ => call(null_test, operands),
            },
            Predicate::Truth(truth) => {
                operands.push(self.checker.memo.constant(Expr::boolean(truth)));
                negate_if(negated, call("<=>", operands)?)
            }
            Predicate::MatchMany(name, quantifier) => {
                let subject = operands.remove(0);
                let terms = operands
                    .into_iter()
                    .map(|pattern| negate_if(negated, call(name, vec![subject.clone(), pattern])?));
                // The NOT belongs to each pattern, so NOT LIKE ALL denies that any one matches.
                let all = (quantifier == Quantifier::All) != negated;
                let listed = lists.iter().map(|list| {
                    negate_if(negated, self.checker.matches_list(name, subject.clone(), list, all)?)
                });
                let terms = terms.chain(listed).collect::<Result<Vec<_>, Diagnostic>>()?;
                Ok(if quantifier == Quantifier::Any { Expr::or(terms) } else { Expr::and(terms) })
            }
        }
    }
}

/// A lambda's parameter can be nested in a value many times, and that value again, so a type can
/// outgrow the text that makes it.
fn check_type_size(ty: &Type, limits: &Limits) -> Result<(), Diagnostic> {
    let (mut pending, mut parts) = (SmallVec::<[_; 4]>::from_slice(&[(ty, 0)]), 0);
    while let Some((ty, depth)) = pending.pop() {
        parts += 1;
        if depth > limits.nesting {
            return Err(Diagnostic::too_deep(limits.nesting));
        } else if parts > limits.type_parts {
            return Err(Diagnostic::new(Fault::limit("type_parts", limits.type_parts).message()));
        }
        match ty {
            Type::Array(element) => pending.push((element, depth + 1)),
            Type::Map(key, value) => pending.extend([(&**key, depth + 1), (&**value, depth + 1)]),
            Type::Struct(members) => pending.extend(members.iter().map(|(_, ty)| (ty, depth + 1))),
            _ => {}
        }
    }
    Ok(())
}
