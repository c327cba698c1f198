//! Finding a field by its name.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::coerce::{Bound, Coercer};
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::{Field, Schema, Type, folded_name};

pub(super) struct Fields {
    list: Vec<Field>,
    /// The positions of the fields that answer to each lower-case name.
    by_name: HashMap<String, SmallVec<[usize; 1]>>,
    /// The one node of each field that has been read, by position.
    nodes: HashMap<usize, Expr>,
    is_open: bool,
}

impl Fields {
    pub(super) fn new(schema: &Schema) -> Fields {
        let mut by_name = HashMap::<_, SmallVec<_>>::new();
        for (position, field) in schema.fields().iter().enumerate() {
            by_name.entry(folded_name(field.name())).or_default().push(position);
        }
        let list = schema.fields().to_vec();
        Fields { list, by_name, nodes: HashMap::new(), is_open: schema.is_open() }
    }

    pub(super) fn list(&self) -> &[Field] {
        &self.list
    }

    pub(super) fn is_open(&self) -> bool {
        self.is_open
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(&folded_name(name))
    }

    /// The position of the field called `name`. An open schema gains the field if it lacks it.
    pub(super) fn position(&mut self, name: &str) -> Result<usize, Diagnostic> {
        let key = folded_name(name);
        match self.by_name.get(&key).map(SmallVec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(&[first, second, ..]) => Err(Diagnostic::new(format!(
                "`{name}` is ambiguous: it names both field {} (`{}`) and field {} (`{}`)",
                first + 1,
                self.list[first].name(),
                second + 1,
                self.list[second].name(),
            ))),
            _ if self.is_open => {
                self.by_name.entry(key).or_default().push(self.list.len());
                self.list.push(Field::new(name, Type::Any));
                Ok(self.list.len() - 1)
            }
            _ => Err(Diagnostic::new(format!("there is no field `{name}`"))
                .suggest(name, self.list.iter().map(Field::name))),
        }
    }

    /// The value of the field at `position`, in the type that conditions see.
    pub(super) fn read(&mut self, position: usize, coercer: &Coercer) -> Bound {
        let field = &self.list[position];
        let node = self.nodes.entry(position);
        let node =
            node.or_insert_with(|| Expr::field(position as u32, field.arriving_ty().clone()));
        coercer.cast(node.clone(), field.ty())
    }
}
