//! Finding a field by its name.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::coerce::{Bound, Coercer};
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::{DottedName, Field, Schema, Type, folded_name};

pub(super) struct Fields {
    list: Vec<Field>,
    /// The positions of the fields that answer to each folded name.
    by_name: HashMap<String, SmallVec<[usize; 1]>>,
    /// The one node of each field that has been read, by position.
    nodes: HashMap<usize, Expr>,
    /// The dotted names that each field lists already.
    paths: HashSet<(usize, DottedName)>,
    is_open: bool,
}

impl Fields {
    pub(super) fn new(schema: &Schema) -> Fields {
        let mut by_name = HashMap::<_, SmallVec<_>>::new();
        for (position, field) in schema.fields().iter().enumerate() {
            by_name.entry(folded_name(field.name())).or_default().push(position);
        }
        let list = schema.fields().to_vec();
        Fields {
            list,
            by_name,
            nodes: HashMap::new(),
            paths: HashSet::new(),
            is_open: schema.is_open(),
        }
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
        let position = self.position_on_path(name)?;
        self.list[position].is_optional = false;
        Ok(position)
    }

    /// As [`Fields::position`], for one spelling of a dotted name. A field that is added is optional.
    pub(super) fn position_on_path(&mut self, name: &str) -> Result<usize, Diagnostic> {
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
                let mut field = Field::new(name, Type::Any);
                field.is_optional = true;
                self.list.push(field);
                Ok(self.list.len() - 1)
            }
            _ => Err(self.unknown(name)),
        }
    }

    /// Records that `path` is looked for in a field, whose name is its first `taken` parts.
    pub(super) fn note_path(&mut self, position: usize, path: &DottedName, taken: usize) {
        if self.paths.insert((position, path.clone())) {
            self.list[position].paths.push((path.clone(), taken));
        }
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        Diagnostic::new(format!("there is no field `{name}`"))
            .suggest(name, self.list.iter().map(Field::name))
    }

    /// Names the whole path if some field has a dotted name, and otherwise its first part.
    pub(super) fn unknown_path(&self, path: &DottedName) -> Diagnostic {
        let has_dots = self.list.iter().any(|field| field.name().contains('.'));
        self.unknown(if has_dots { path.as_str() } else { path.key(0..1) })
    }

    /// The value of the field at `position`, before any conversion to a declared type.
    pub(super) fn arriving(&mut self, position: usize, coercer: &Coercer) -> Expr {
        let field = &self.list[position];
        let read = || {
            let value = Expr::field(position as u32, field.arriving_ty().clone());
            coercer.whole_if_integer(coercer.without_null_texts(value), field.ty())
        };
        self.nodes.entry(position).or_insert_with(read).clone()
    }

    /// The value of the field at `position`, in the type that conditions see.
    pub(super) fn read(&mut self, position: usize, coercer: &Coercer) -> Bound {
        coercer.cast(self.arriving(position, coercer), self.list[position].ty())
    }
}
