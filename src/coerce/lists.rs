//! List parameters: `x IN (${NAME})` as one look-up, and what is built from a list only once.

use std::any::Any;
use std::sync::Arc;

use super::untyped::UntypedReader;
use super::{Bound, Coercer};
use crate::ir::{Domain, Expr, Kernel, Ranges, Test};
use crate::syntax::Diagnostic;
use crate::value::number::parse_boolean;
use crate::value::{Decimal, List, Pace, Timestamp, Type, Value};

/// Up to this many items become an ordinary test, which the optimizer merges and the index copies.
/// A longer list hides in a kernel, so that it is never copied however many streams use it.
pub(crate) const SHORT_LIST: usize = 4096;

impl Coercer {
    /// What `build` makes of `list`, or made of it earlier for the same `purpose`.
    pub(crate) fn once_for_list<T: Any + Clone>(
        &self,
        list: &Arc<List>,
        purpose: &str,
        build: impl FnOnce() -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        // The settings hold every list, so no address is used twice.
        let key = (Arc::as_ptr(list).addr(), purpose.to_owned());
        let known =
            self.built_from_lists.borrow().get(&key).and_then(|it| it.downcast_ref().cloned());
        known.unwrap_or_else(|| {
            let built = build();
            self.built_from_lists.borrow_mut().insert(key, Box::new(built.clone()));
            built
        })
    }

    /// The list as an array of untyped values.
    pub(crate) fn list_as_array(&self, list: &Arc<List>) -> Bound {
        self.once_for_list(list, "array", || {
            let items: Vec<_> = list.iter().map(Value::Text).collect();
            Ok(Expr::constant(Value::Array(&items), Type::array(Type::Any)))
        })
    }

    /// Whether `subject` equals an item, each of which is read as a parameter would be.
    pub(crate) fn is_in_list(&self, subject: Expr, list: &Arc<List>) -> Bound {
        match subject.ty().clone() {
            _ if list.len() == 0 => Ok(in_empty_list(subject)),
            Type::Null => Ok(Expr::null(Type::Boolean)),
            Type::String => self.is_listed_text(subject, list),
            Type::Any => self.is_listed_untyped(subject, list),
            ty if ty.is_datetime() => {
                self.is_listed_value(self.cast(subject, &Type::Timestamp)?, list)
            }
            ty if ty.is_numeric() || ty == Type::Boolean => self.is_listed_value(subject, list),
            ty => Err(Diagnostic::new(format!("a list cannot hold values of type {ty}"))),
        }
    }

    fn is_listed_text(&self, text: Expr, list: &Arc<List>) -> Bound {
        if list.len() <= SHORT_LIST {
            let test = || Ok(Arc::new(Test::texts(list.iter())));
            return Ok(text.test(self.once_for_list(list, "texts", test)?));
        }
        list.prepare();
        let list = Arc::clone(list);
        let kernel =
            Kernel::new::<&str, bool>("in_list", move |_, text| list.contains(text.as_bytes()));
        Ok(kernel.pace(Pace::Quick).call([text], Type::Boolean))
    }

    fn is_listed_value(&self, subject: Expr, list: &Arc<List>) -> Bound {
        let ty = subject.ty();
        let test = self.once_for_list(list, &ty.to_string(), || {
            let reader = UntypedReader::new(&self.settings)?;
            let mut ordinals = Vec::with_capacity(list.len());
            for (position, item) in list.iter().enumerate() {
                let ordinal = ordinal_of(item, ty, &reader)?;
                let ordinal = ordinal.ok_or_else(|| bad_item(list, position, &not_of_type(ty)))?;
                ordinals.extend(ordinal.map(|at| (at, at)));
            }
            let domain = Domain::of(ty).unwrap_or(Domain::Typed);
            Ok(Arc::new(Test::Ranges(Ranges::new(domain, ordinals))))
        })?;
        Ok(look_up(subject, test, list.len()))
    }

    /// Most lists hold plain text, or numbers in their shortest form, and take one look-up. Numbers
    /// in another form and times take one more each.
    fn is_listed_untyped(&self, subject: Expr, list: &Arc<List>) -> Bound {
        let reader = UntypedReader::new(&self.settings)?;
        let meanings = self.once_for_list(list, "untyped", || Meanings::of(list, &reader))?;
        let text = self.cast(subject.clone(), &Type::String)?;
        if !meanings.has_numbers && meanings.instants.is_none() {
            return self.is_listed_text(text, list);
        }
        let shortest = |otherwise: Expr| {
            let reader = reader.clone();
            let kernel =
                Kernel::new::<(Value, &str), &str>("list_key", move |scratch, (it, text)| {
                    reader.shortest_number(it, scratch).unwrap_or(text)
                });
            kernel.pace(Pace::Quick).call([subject.clone(), otherwise], Type::String)
        };
        let key = self.once_for("list_key", &subject, || shortest(text));
        let mut terms = vec![self.is_listed_text(key, list)?];
        if meanings.respelt.len() > 0 {
            let number = shortest(Expr::constant("", Type::String));
            terms.push(self.is_listed_text(number, &meanings.respelt)?);
        }
        if let Some(instants) = meanings.instants {
            // No text names the earliest instant, so that stands for the values that are no time.
            let kernel = Kernel::new::<Value, Timestamp>("list_time", move |_, value| {
                reader.as_instant(value).unwrap_or(Timestamp(i64::MIN))
            });
            terms.push(look_up(kernel.call([subject], Type::Timestamp), instants, list.len()));
        }
        Ok(Expr::or(terms))
    }
}

/// What a list's items are besides text.
#[derive(Clone)]
struct Meanings {
    has_numbers: bool,
    /// The shortest forms of the plain numbers that are written otherwise, as `1.50` is.
    respelt: Arc<List>,
    instants: Option<Arc<Test>>,
}

impl Meanings {
    fn of(list: &List, reader: &UntypedReader) -> Result<Meanings, Diagnostic> {
        let (mut has_numbers, mut instants, mut problem) = (false, Vec::new(), Ok(()));
        let respelt = list.iter().filter_map(|item| {
            let instant = reader.as_instant(Value::Text(item));
            instants.extend(instant.map(|Timestamp(at)| (i128::from(at), i128::from(at))));
            let number =
                reader.constant_as_plain_number(item).map_err(|error| problem = Err(error));
            let number = number.ok()??.as_exact()?;
            has_numbers = true;
            let is_shortest = item.bytes().all(|byte| byte.is_ascii_digit());
            (!is_shortest).then(|| number.normalized().to_string()).filter(|it| it != item)
        });
        let respelt = Arc::new(List::new(list.name(), respelt));
        let instants = (!instants.is_empty())
            .then(|| Arc::new(Test::Ranges(Ranges::new(Domain::Typed, instants))));
        problem.map(|()| Meanings { has_numbers, respelt, instants })
    }
}

/// False even for NULL. It is no constant, so that a list which is empty today draws no warning.
pub(crate) fn in_empty_list(subject: Expr) -> Expr {
    let kernel = Kernel::new::<Option<Value>, bool>("in_empty_list", |_, _| false);
    kernel.pace(Pace::Constant).call([subject], Type::Boolean)
}

/// Says what is wrong with the item at `position`.
pub(crate) fn bad_item(list: &List, position: usize, problem: &str) -> Diagnostic {
    let (name, item) = (list.name(), Value::Text(list.iter().nth(position).unwrap_or_default()));
    Diagnostic::new(format!("item {} of the list `{name}`, {item}, {problem}", position + 1))
}

fn not_of_type(ty: &Type) -> String {
    let kind = match ty {
        Type::Boolean => "a boolean",
        Type::Timestamp => "a date or timestamp",
        _ => "a number",
    };
    format!("is not {kind}")
}

fn look_up(subject: Expr, test: Arc<Test>, items: usize) -> Expr {
    if items <= SHORT_LIST {
        return subject.test(test);
    }
    let kernel = Kernel::new::<Value, Value>("in_list", move |scratch, value| {
        test.apply(&value, scratch).into()
    });
    kernel.call([subject], Type::Boolean)
}

/// `None` if `item` is not of the kind that `ty` holds, and `Some(None)` if it is but no value of
/// `ty` equals it, as no integer equals 1.5.
fn ordinal_of(
    item: &str,
    ty: &Type,
    reader: &UntypedReader,
) -> Result<Option<Option<i128>>, Diagnostic> {
    let value = match ty {
        Type::Boolean => parse_boolean(item).map(Value::Bool),
        Type::Timestamp => reader.as_instant(Value::Text(item)).map(Value::Timestamp),
        _ => reader.notation_of_constant(item)?.parse(item),
    };
    Ok(value.map(|value| match ty {
        Type::Boolean | Type::Timestamp => Domain::Typed.ordinal(value),
        Type::Number => Domain::Untyped.exact_ordinal(value),
        Type::Double => Domain::Typed.ordinal(value.as_float().into()),
        Type::Float => Domain::Typed.ordinal(value.as_float().map(|it| it as f32).into()),
        _ => {
            let exact = value.as_exact().map(Decimal::normalized);
            exact.filter(|it| it.scale() <= ty.scale()).and_then(|it| it.units_at(ty.scale()))
        }
    }))
}
