//! From the index's subjects to probes.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{
    Action, CallProbe, Form, Key, NumberUse, ProbeSource, Prologue, Register, Search, TestsUse,
    ValueProbe, ValueUse,
};
use crate::bytecode::Emitter;
use crate::index::{Class, Classifier, Index, NULL_CLASS, Sorter, Subject, TestSet, UntypedRead};
use crate::ir::{Domain, Expr, Hint, Node};
use crate::pattern::{Sketch, TextMap};
use crate::value::{Constant, Type, recurse};

impl Prologue {
    /// The prologue that checks `fields`, and sorts the `subjects` of `index`.
    pub(crate) fn emit(
        emitter: &mut Emitter,
        fields: &[Expr],
        (index, subjects): (&Index, &[Subject]),
    ) -> Prologue {
        let (prologue, numbers, number_of, probe_of, checked) = Default::default();
        let mut writer =
            ProbeEmitter { emitter, index, prologue, numbers, number_of, probe_of, checked };
        subjects.iter().for_each(|subject| writer.sort(subject));
        for number in std::mem::take(&mut writer.numbers) {
            writer.load(number);
        }
        fields
            .iter()
            .filter(|field| *field.ty() != Type::Any)
            .for_each(|field| writer.check(field));
        // A routine may read any field, so the fields are checked first.
        writer.prologue.values.sort_by_key(|probe| !matches!(probe.source, ProbeSource::Field(_)));
        writer.prologue
    }
}

struct ProbeEmitter<'w> {
    emitter: &'w mut Emitter,
    index: &'w Index,
    prologue: Prologue,
    /// The numbers that are needed, each after its operands, and the position there of each node.
    numbers: Vec<Number>,
    number_of: HashMap<usize, usize>,
    /// The position of the value probe that gets each node.
    probe_of: HashMap<usize, usize>,
    /// The nodes of the fields that some probe checks.
    checked: HashSet<usize>,
}

/// A number whose probe waits until all its uses are known.
struct Number {
    expr: Expr,
    /// The registers that it is computed from, if a narrow kernel computes it.
    operands: Option<[u32; 2]>,
    is_popular: bool,
    uses: NumberUse,
}

fn fits_a_register(expr: &Expr) -> bool {
    [expr, expr.before_retyping()].iter().all(|it| Domain::of(it.ty()) == Some(Domain::Typed))
}

impl ProbeEmitter<'_> {
    fn key<Tokens>(&self, number: u32, by_class: Tokens) -> Key<Tokens> {
        Key { number, on_null: self.index.token(number, NULL_CLASS), by_class }
    }

    fn no_use(&self) -> NumberUse {
        let spare = self.index.spare_key();
        NumberUse {
            register: None,
            key: self.key(spare, Search::without_bounds(self.index.token(spare, 0))),
        }
    }

    fn sort(&mut self, subject: &Subject) {
        let (expr, is_popular) = (subject.expr.before_retyping(), subject.is_popular());
        let text_field = match (expr.node(), expr.ty()) {
            (&Node::Field(field), Type::String) => Some(field),
            _ => None,
        };
        let action = match &subject.sorter {
            Sorter::Tests(tests) => Action::Test(self.testing(tests, subject.key)),
            Sorter::Classifier(classifier) => {
                if fits_a_register(&subject.expr)
                    && expr.value().is_none()
                    && let Classifier::Ordered(Domain::Typed, bounds) = &**classifier
                    && let Some(search) =
                        Search::new(bounds, |it| self.index.token(subject.key, it))
                {
                    let (number, key) =
                        (self.number(expr, is_popular), self.key(subject.key, search));
                    let earlier = std::mem::replace(&mut self.numbers[number].uses.key, key);
                    return debug_assert_eq!(
                        earlier.number,
                        self.index.spare_key(),
                        "a node has one key"
                    );
                }
                if let Some(field) = text_field
                    && let Some(key) = self.text_key(classifier, subject.key)
                {
                    self.checked.insert(expr.id());
                    return self.prologue.codes.push((field, key));
                }
                self.classifying(classifier, subject.key)
            }
        };
        match (text_field, action) {
            (Some(field), Action::Text(key)) => self.prologue.texts.push((field, key)),
            (Some(field), Action::Test(tests)) => {
                return self.prologue.patterns.push((field, tests));
            }
            (_, action) => return self.use_value(expr, action, is_popular),
        }
        self.checked.insert(expr.id());
    }

    fn testing(&mut self, tests: &Arc<TestSet>, first_key: u32) -> TestsUse {
        let tokens = |number| std::array::from_fn(|class| self.index.token(number, class as Class));
        let numbers = (first_key..).take(tests.key_bits().len());
        let keys: Vec<Key<[u64; 64]>> =
            numbers.map(|number| self.key(number, tokens(number))).collect();
        // A clause asks about a test if it allows some class but not that with the test's bit flipped.
        let askers = keys.iter().zip(tests.key_bits()).flat_map(|(key, bits)| {
            let differences = move |bit: u32| {
                let flipped =
                    move |class: usize| key.by_class[class] ^ key.by_class[class ^ 1 << bit];
                (0..1 << bits.count).map(flipped).fold(0, |all, more| all | more)
            };
            (0..bits.count).map(differences)
        });
        let (askers, cache) = (askers.collect(), self.prologue.test_sets);
        self.prologue.test_sets += 1;
        TestsUse { tests: Arc::clone(tests), keys, cache, askers }
    }

    /// The key as a map of short texts, if its classifier is one of those.
    fn text_key<S: Sketch>(&self, classifier: &Classifier, number: u32) -> Option<Key<TextMap<S>>> {
        let Classifier::Equal(texts) = classifier else { return None };
        let token = |class| self.index.token(number, class);
        Some(self.key(number, TextMap::new(texts.iter().zip((1..).map(token)), token(0))?))
    }

    fn classifying(&self, classifier: &Arc<Classifier>, number: u32) -> Action {
        if let Some(key) = self.text_key(classifier, number) {
            return Action::Text(key);
        }
        // Only an index of one word has anything to keep for each class.
        let count = if self.index.word_table.is_some() { classifier.count() } else { 0 };
        let by_class = (0..count).map(|class| self.index.token(number, class)).collect();
        Action::Classify(Arc::clone(classifier), self.key(number, by_class))
    }

    /// The position of `expr` among the numbers.
    fn number(&mut self, expr: &Expr, is_popular: bool) -> usize {
        if let Some(&known) = self.number_of.get(&expr.id()) {
            return known;
        }
        let operands = match expr.node() {
            Node::Call(kernel, operands)
                if kernel.is_narrow() && operands.iter().all(fits_a_register) =>
            {
                let ends = operands.first().zip(operands.last()).map(<[_; 2]>::from);
                ends.map(|ends| ends.map(|operand| recurse(|| self.register(operand, is_popular))))
            }
            _ => None,
        };
        self.numbers.push(Number { expr: expr.clone(), operands, is_popular, uses: self.no_use() });
        self.number_of.insert(expr.id(), self.numbers.len() - 1);
        self.numbers.len() - 1
    }

    /// The register that holds `expr`.
    fn register(&mut self, expr: &Expr, is_popular: bool) -> u32 {
        let expr = expr.before_retyping();
        let number = self.number(expr, is_popular);
        *self.numbers[number].uses.register.get_or_insert_with(|| {
            self.prologue.registers.push(Register::of(expr.value().unwrap_or_default()));
            self.prologue.registers.len() as u32 - 1
        })
    }

    fn load(&mut self, Number { expr, operands, is_popular, uses }: Number) {
        match (expr.node(), operands) {
            (Node::Constant(_), _) => {}
            (&Node::Field(field), _) => {
                self.checked.insert(expr.id());
                match Form::of(expr.ty()) {
                    None => {
                        let bounds = expr.ty().integer_bounds().unwrap_or((i64::MIN, i64::MAX));
                        self.prologue.integers.push((field, bounds, uses));
                    }
                    Some(form) => self.prologue.numbers.push((field, form, uses)),
                }
            }
            (Node::Call(kernel, _), Some(operands)) => {
                let (kernel, is_float) = (kernel.clone(), expr.ty().is_floating());
                self.prologue.calls.push(CallProbe { kernel, operands, is_float, result: uses });
            }
            _ => self.use_value(&expr, Action::Number(uses), is_popular),
        }
    }

    /// Has a probe check a field, unless one does already.
    fn check(&mut self, field: &Expr) {
        // Pattern probes run last, which is too late for a routine that reads their field.
        let Prologue { patterns, values, .. } = &self.prologue;
        let is_checked_last = |position| patterns.iter().any(|(own, _)| *own == position);
        let is_checked_in_time = matches!(*field.node(), Node::Field(at) if is_checked_last(at))
            && !values.iter().any(|probe| matches!(probe.source, ProbeSource::Routine(_)));
        if !self.checked.contains(&field.id()) && !is_checked_in_time {
            self.probe(field, false);
        }
    }

    /// Adds `action` to the probe of the field that `expr` is picked from, or to a probe of its own.
    fn use_value(&mut self, expr: &Expr, action: Action, is_popular: bool) {
        let is_source =
            |it: &Expr| matches!(it.node(), Node::Field(_)) || UntypedRead::of(it).is_some();
        let (mut root, mut call, mut path) = (expr, None, Vec::new());
        let called = match expr.node() {
            Node::Call(kernel, operands) => Some((kernel, operands)),
            Node::Apply(function, operands, _) => function.plain.as_ref().zip(Some(operands)),
            _ => None,
        };
        if let Some((kernel, operands)) = called
            && !is_source(expr)
            && !matches!(kernel.meaning(), Hint::Member(_))
            && operands.len() <= ValueUse::MOST_ARGUMENTS
            && let Some((first, others)) = operands.split_first()
            && let Some(constants) = others.iter().map(|it| it.value().map(Constant::new)).collect()
        {
            (root, call) = (first.before_retyping(), Some((kernel.clone(), constants)));
        }
        while let Node::Call(kernel, operands) = root.node()
            && let Hint::Member(position) = kernel.meaning()
        {
            path.insert(0, position);
            root = operands[0].before_retyping();
        }
        if !is_source(root) {
            (root, call, path) = (expr, None, Vec::new());
        }
        let probe = self.probe(root, is_popular);
        self.prologue.values[probe].uses.push(ValueUse { path: path.into(), call, action });
    }

    /// The position of the value probe that gets `expr`.
    fn probe(&mut self, expr: &Expr, is_popular: bool) -> usize {
        if let Some(&known) = self.probe_of.get(&expr.id()) {
            return known;
        }
        let source = match (expr.node(), UntypedRead::of(expr)) {
            (&Node::Field(field), _) => ProbeSource::Field(field),
            (_, Some(read)) => {
                ProbeSource::Untyped(read, is_popular.then(|| self.emitter.expression(expr)))
            }
            _ => ProbeSource::Routine(self.emitter.expression(expr)),
        };
        self.checked.insert(expr.id());
        self.probe_of.insert(expr.id(), self.prologue.values.len());
        self.prologue.values.push(ValueProbe { source, uses: Vec::new() });
        self.prologue.values.len() - 1
    }
}
