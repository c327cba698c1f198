//! Makes equal subexpressions one node, which is how streams come to share their work.

use std::borrow::Cow;
use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::coerce::Bound;
use crate::ir::Expr;
use crate::value::Value;

#[derive(Default)]
pub(super) struct Memo {
    constants: RefCell<HashTable<Expr>>,
    hasher: DefaultHashBuilder,
    calls: RefCell<HashMap<CallKey, Expr>>,
}

/// A call's name and arguments. Holding the arguments keeps their ids from being used again.
struct CallKey {
    name: Cow<'static, str>,
    arguments: Vec<Expr>,
}

impl CallKey {
    fn ids(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().map(Expr::id)
    }
}

impl PartialEq for CallKey {
    fn eq(&self, other: &CallKey) -> bool {
        self.name == other.name && self.ids().eq(other.ids())
    }
}

impl Eq for CallKey {}

impl Hash for CallKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
        self.ids().for_each(|id| id.hash(state));
    }
}

impl Memo {
    /// The first node that was made for this value and type, if `expr` is a scalar constant.
    pub(super) fn constant(&self, expr: Expr) -> Expr {
        let value = match expr.value() {
            None | Some(Value::Array(_) | Value::Map(_) | Value::Struct(_)) => return expr,
            Some(value) => value,
        };
        let hash = |constant: &Expr| {
            let mut state = self.hasher.build_hasher();
            constant.ty().hash(&mut state);
            constant.value().unwrap_or_default().hash_into(&mut state);
            state.finish()
        };
        let is_same = |known: &Expr| {
            known.ty() == expr.ty()
                && known.literal().is_some() == expr.literal().is_some()
                && is_identical(known.value().unwrap_or_default(), value)
        };
        let mut constants = self.constants.borrow_mut();
        let entry = constants.entry(hash(&expr), is_same, hash);
        entry.or_insert_with(|| expr.clone()).get().clone()
    }

    /// The earlier call of `name` on these very arguments, or else the one that `bind` makes.
    pub(super) fn call(
        &self,
        name: impl Into<Cow<'static, str>>,
        arguments: Vec<Expr>,
        bind: impl FnOnce(&[Expr]) -> Bound,
    ) -> Bound {
        let key = CallKey { name: name.into(), arguments };
        if let Some(known) = self.calls.borrow().get(&key) {
            return Ok(known.clone());
        }
        let call = bind(&key.arguments)?;
        if !call.is_volatile() {
            self.calls.borrow_mut().insert(key, call.clone());
        }
        Ok(call)
    }
}

/// Whether two constants may be one node. The two zeros print differently, as do `1.0` and `1.00`.
fn is_identical(a: Value<'_>, b: Value<'_>) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Decimal(a), Value::Decimal(b)) => (a.units(), a.scale()) == (b.units(), b.scale()),
        _ => a == b,
    }
}
