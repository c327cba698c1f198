//! Rows of every row type, good and failing ones in turn, through one VM.

use rowshunt::{
    Builder, Date, Decimal, Fault, FieldRef, Row, Schema, Scratch, Timestamp, TryRow, Value, Vm,
};
use serde_json::json;

use super::rows::{CELLS, DOUBLES};
use super::{Choices, Outcome, SCHEMA, TEXTS, assert_agreement, outcome_of};

/// A row, in one of the forms that a host may give it.
#[derive(Debug)]
enum HostRow {
    Values(Vec<Value<'static>>),
    Json(serde_json::Value),
    Unreadable,
}

struct Unreadable;

impl TryRow for Unreadable {
    fn try_value<'a>(&'a self, _: FieldRef<'_>, _: &'a Scratch) -> Result<Value<'a>, Fault> {
        Err(Fault::unreadable("it is gone"))
    }
}

impl HostRow {
    fn route(&self, vm: &mut Vm) -> Outcome {
        fn route<R: Row + ?Sized>(vm: &mut Vm, row: &R) -> Outcome {
            outcome_of(vm.route(row))
        }
        match self {
            HostRow::Values(values) => route(vm, values),
            HostRow::Json(object) => route(vm, object),
            HostRow::Unreadable => route(vm, &Unreadable),
        }
    }
}

impl Choices<'_> {
    fn any_value(&mut self) -> Value<'static> {
        match self.below(10) {
            0 => Value::Null,
            1 | 2 => self.int().into(),
            3 => self.pick(DOUBLES).into(),
            4 => Decimal::new(self.int().into(), self.pick(&[0, 1, 2, 20])).into(),
            5 => self.pick(CELLS).into(),
            6 => self.pick(TEXTS).into(),
            7 => (self.below(2) == 0).into(),
            8 => self.pick(&[Date(7).into(), Timestamp(7).into(), "1970-01-08".into()]),
            _ => self.pick(&[Value::Array(&[Value::Int(7)]), Value::Array(&[Value::Text("a")])]),
        }
    }

    /// Mostly a value of the field's type, as one that cannot be converted takes a path of its own.
    fn value_for(&mut self, field: &str) -> Value<'static> {
        match field {
            _ if self.below(40) == 0 => self.any_value(),
            "i" | "l" | "coded" | "many" => self.int().into(),
            "x" => self.pick(DOUBLES).into(),
            "m" => Decimal::new((self.int() % 1000).into(), self.pick(&[2, 2, 1])).into(),
            "d" => Date(self.int()).into(),
            "t" => Timestamp(self.micros()).into(),
            "b" => (self.below(2) == 0).into(),
            "s" | "view" | "tag" | "label" => self.pick(TEXTS).into(),
            "cell" | "loose" => self.any_value(),
            _ => Value::Null,
        }
    }

    fn host_row(&mut self, schema: &Schema) -> HostRow {
        let names = schema.fields().iter().map(|field| field.name());
        match self.below(8) {
            0 => HostRow::Unreadable,
            1 => HostRow::Json(json!({"i": 1, "I": 2, "s": "a", "S": "b", "cell": 1, "CELL": 2})),
            2 | 3 => HostRow::Json(json!({
                "I": self.int(),
                "s": self.pick(TEXTS),
                "cell": self.pick(CELLS),
                "loose": self.int(),
                "items": [self.int(), null],
                "o": {"n": self.int(), "inner": {"tag": self.pick(TEXTS)}},
            })),
            _ => HostRow::Values(names.map(|name| self.value_for(name)).collect()),
        }
    }
}

/// Panics unless a VM that is used again and again routes each row as a fresh, unoptimised one does.
pub fn check_reuse(choices: &mut Choices<'_>, builder: &Builder, rules: &[String]) {
    const ROWS: usize = 24;
    let schema = Schema::parse(SCHEMA).unwrap();
    let rows: Vec<_> = (0..ROWS).map(|_| choices.host_row(&schema)).collect();
    let [plain, optimized] = [false, true].map(|it| builder.clone().optimize(it).build().unwrap());
    let expected: Vec<_> = rows.iter().map(|row| row.route(&mut plain.vm())).collect();
    for (engine, router) in [("a reused plain VM", plain), ("a reused optimised VM", optimized)] {
        let mut vm = router.vm();
        let outcomes: Vec<_> = rows.iter().map(|row| row.route(&mut vm)).collect();
        assert_agreement(engine, rules, &outcomes, &expected, |row| format!("{:?}", rows[row]));
    }
}
