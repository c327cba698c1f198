//! From expressions to instructions.
//!
//! A condition becomes branches, with nothing left on the stack. Truth values are computed only
//! where one is an operand, or where a NULL must not skip a term that can fail.

use std::sync::Arc;

use hashbrown::HashMap;

use super::sharing::Sharing;
use super::{
    ACCEPT, Address, Application, Exits, Instruction, KeySource, Program, REJECT, SharedValue,
};
use crate::ir::{Domain, Expr, HigherOrder, Hint, Kernel, Lambda, Node, Place};
use crate::value::{Field, Value, recurse};

pub(crate) struct Emitter {
    program: Program,
    sharing: Sharing,
    /// The slot of each shared node that has been emitted.
    slots: HashMap<usize, u32>,
    /// The depth of each routine's stack, by its start.
    depths: HashMap<Address, usize>,
    fusing: bool,
    /// Whether the code may run many times for a row. Fields are then read once, and kept.
    in_loop: bool,
    routine: Routine,
}

/// The routine being written. Until it is finished, its jumps hold label numbers.
#[derive(Default)]
struct Routine {
    code: Vec<(Instruction, Place)>,
    labels: Vec<Address>,
    place: Place,
    height: usize,
    depth: usize,
}

/// Adds an item to one of the pools, and gives its position there.
fn pool<T>(pool: &mut Vec<T>, item: T) -> u32 {
    pool.push(item);
    (pool.len() - 1) as u32
}

impl Emitter {
    /// An emitter that will share the nodes which `roots` use more than once. With `fusing`, a test
    /// of a field becomes one instruction.
    pub(crate) fn new<'a>(
        fields: Vec<Field>,
        roots: impl IntoIterator<Item = &'a Expr>,
        fusing: bool,
    ) -> Emitter {
        let mut sharing = Sharing::default();
        roots.into_iter().for_each(|root| sharing.count(root));
        let program =
            Program { converters: vec![None; fields.len()], fields, ..Program::default() };
        Emitter {
            program,
            sharing,
            slots: HashMap::new(),
            depths: HashMap::new(),
            fusing,
            in_loop: false,
            routine: Routine::default(),
        }
    }

    pub(crate) fn finish(self) -> Program {
        self.program
    }

    /// A routine that accepts a row if each conjunct in turn is true.
    pub(crate) fn condition(&mut self, conjuncts: &[Expr]) -> Address {
        let Some((last, earlier)) = conjuncts.split_last() else { return ACCEPT };
        self.routine(|this| {
            for conjunct in earlier {
                let next = this.label();
                this.branch(conjunct, Exits([REJECT, next, REJECT]));
                this.bind(next);
            }
            this.branch(last, Exits([REJECT, ACCEPT, REJECT]));
        })
    }

    /// A routine that leaves a value on the stack.
    pub(crate) fn expression(&mut self, expr: &Expr) -> Address {
        self.routine(|this| {
            this.value(expr);
            this.push(Instruction::Yield(ACCEPT));
        })
    }

    pub(crate) fn key(&mut self, key: &Expr) -> KeySource {
        match key.node() {
            Node::Field(field) => KeySource::Field(*field),
            _ => KeySource::Routine(self.expression(key)),
        }
    }

    /// Sets the routine that converts a value to a field's type. `conversion` reads variable 0.
    pub(crate) fn converter(&mut self, field: usize, conversion: &Expr) {
        self.program.converters[field] = Some(self.expression(conversion));
    }

    fn routine(&mut self, write: impl FnOnce(&mut Emitter)) -> Address {
        let inner = Routine { place: self.routine.place, ..Routine::default() };
        let outer = std::mem::replace(&mut self.routine, inner);
        write(self);
        let Routine { code, labels, depth, .. } = std::mem::replace(&mut self.routine, outer);
        let start = self.program.code.len() as Address;
        self.depths.insert(start, depth);
        self.program.depth = self.program.depth.max(depth);
        for (mut instruction, place) in code {
            for target in instruction.targets_mut().iter_mut().filter(|target| **target < REJECT) {
                *target = start + labels[*target as usize];
            }
            self.program.code.push(instruction);
            self.program.places.push(place);
        }
        start
    }

    fn push(&mut self, instruction: Instruction) {
        let depth_of = |start: &Address| self.depths[start];
        let called = match instruction {
            Instruction::Shared(slot) => depth_of(&self.program.shared[slot as usize].start),
            Instruction::Apply { application, .. } => {
                let lambdas = self.program.applications[application as usize].lambdas.iter();
                lambdas.map(|(_, start)| depth_of(start)).max().unwrap_or(0)
            }
            _ => 0,
        };
        let routine = &mut self.routine;
        let before = routine.height;
        routine.height = before.strict_add_signed(instruction.stack_effect());
        routine.depth = routine.depth.max(before + called).max(routine.height);
        routine.code.push((instruction, routine.place));
    }

    fn label(&mut self) -> Address {
        pool(&mut self.routine.labels, 0)
    }

    fn bind(&mut self, label: Address) {
        self.routine.labels[label as usize] = self.routine.code.len() as Address;
    }

    fn within(&mut self, expr: &Expr, write: impl FnOnce(&mut Emitter)) {
        let outer = self.routine.place;
        self.routine.place = expr.place().unwrap_or(outer);
        recurse(|| write(self));
        self.routine.place = outer;
    }

    fn branch(&mut self, condition: &Expr, exits: Exits) {
        self.within(condition, |this| {
            if this.sharing.is_shared(condition) || !this.branch_directly(condition, exits) {
                this.value(condition);
                this.push(Instruction::Branch(exits));
            }
        });
    }

    /// Branches without computing a truth value, if that can be done.
    fn branch_directly(&mut self, condition: &Expr, exits: Exits) -> bool {
        if self.fusing
            && !self.in_loop
            && let Some(fused) = self.fused(condition, exits)
        {
            self.push(fused);
            return true;
        }
        let Exits([on_false, on_true, on_null]) = exits;
        match condition.node() {
            Node::Not(operand) => self.branch(operand, Exits([on_true, on_false, on_null])),
            Node::And(terms) => return self.branch_on_terms(terms, false, exits),
            Node::Or(terms) => return self.branch_on_terms(terms, true, exits),
            Node::Test(subject, test) => {
                let test = pool(&mut self.program.tests, Arc::clone(test));
                self.value(subject);
                self.push(Instruction::BranchOnTest { test, exits });
            }
            Node::Case(arms, otherwise) => self.branch_on_case(arms, otherwise, exits),
            _ => return false,
        }
        true
    }

    /// The one instruction that reads fields and branches on `condition`, if there is one.
    fn fused(&mut self, condition: &Expr, exits: Exits) -> Option<Instruction> {
        let field_of = |expr: &Expr| match *expr.before_retyping().node() {
            Node::Field(position) => Some(position),
            _ => None,
        };
        match condition.node() {
            Node::Test(subject, test) => {
                let field = field_of(subject)?;
                let test = pool(&mut self.program.tests, Arc::clone(test));
                Some(Instruction::FieldTest { field, test, exits })
            }
            Node::Call(kernel, sides) => match (kernel.meaning(), &sides[..]) {
                (Hint::Compare(comparison), [left, right])
                    if Domain::of(left.ty()) == Some(Domain::Typed) =>
                {
                    let (left, right) = (field_of(left)?, field_of(right)?);
                    Some(Instruction::CompareFields { comparison, left, right, exits })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Branches on an AND or an OR, which ends at the first term whose truth is `decisive`.
    fn branch_on_terms(&mut self, terms: &[Expr], decisive: bool, exits: Exits) -> bool {
        let Exits([.., on_null]) = exits;
        let null_goes_on = on_null == exits.on_bool(!decisive);
        let null_decides =
            on_null == exits.on_bool(decisive) && !terms[1..].iter().any(Expr::has_effect);
        let Some((last, earlier)) = terms.split_last().filter(|_| null_goes_on || null_decides)
        else {
            return false;
        };
        for term in earlier {
            let next = self.label();
            let mut term_exits = Exits([next, next, if null_goes_on { next } else { on_null }]);
            term_exits.0[usize::from(decisive)] = exits.on_bool(decisive);
            self.branch(term, term_exits);
            self.bind(next);
        }
        self.branch(last, exits);
        true
    }

    fn branch_on_case(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, exits: Exits) {
        let known_exit = |result: &Expr| match result.value()? {
            Value::Bool(holds) => Some(exits.on_bool(holds)),
            _ => Some(exits.0[2]),
        };
        for (at, (when, then)) in arms.iter().enumerate() {
            let (taken, next) = (self.label(), self.label());
            let last_exit = known_exit(otherwise).filter(|_| at + 1 == arms.len());
            let missed = last_exit.unwrap_or(next);
            self.branch(when, Exits([missed, known_exit(then).unwrap_or(taken), missed]));
            if known_exit(then).is_none() {
                self.bind(taken);
                self.branch(then, exits);
            }
            self.bind(next);
        }
        if known_exit(otherwise).is_none() {
            self.branch(otherwise, exits);
        }
    }

    fn value(&mut self, expr: &Expr) {
        self.within(expr, |this| {
            let is_field = matches!(expr.node(), Node::Field(_));
            if this.sharing.is_shared(expr) || this.in_loop && is_field {
                let slot = this.slot(expr);
                this.push(Instruction::Shared(slot));
            } else {
                this.compute(expr);
            }
        });
    }

    fn slot(&mut self, expr: &Expr) -> u32 {
        if let Some(&slot) = self.slots.get(&expr.id()) {
            return slot;
        }
        let start = self.routine(|this| {
            this.compute(expr);
            this.push(Instruction::Yield(ACCEPT));
        });
        let shared = SharedValue { start, reads_variable: expr.reads_variable() };
        let slot = pool(&mut self.program.shared, shared);
        self.slots.insert(expr.id(), slot);
        slot
    }

    fn compute(&mut self, expr: &Expr) {
        match expr.node() {
            Node::Constant(constant) => {
                let constant = pool(&mut self.program.constants, constant.clone());
                self.push(Instruction::Constant(constant));
            }
            Node::Field(field) => self.push(Instruction::Field(*field)),
            Node::Variable(variable) => self.push(Instruction::Variable(*variable)),
            Node::Call(kernel, arguments) => self.call(kernel, arguments),
            Node::Apply(function, arguments, lambdas) => {
                arguments.iter().for_each(|argument| self.value(argument));
                let application = self.application(function, lambdas);
                let application = pool(&mut self.program.applications, application);
                self.push(Instruction::Apply { application, arguments: arguments.len() as u32 });
            }
            Node::Test(subject, test) => {
                self.value(subject);
                let test = pool(&mut self.program.tests, Arc::clone(test));
                self.push(Instruction::Test(test));
            }
            Node::Not(operand) => {
                let not = Kernel::new::<bool, bool>("not", |_, operand| !operand).hint(Hint::Not);
                self.call(&not, std::slice::from_ref(operand));
            }
            Node::And(terms) => self.compute_terms(terms, false),
            Node::Or(terms) => self.compute_terms(terms, true),
            Node::Case(arms, otherwise) => {
                let end = self.label();
                for (when, then) in arms {
                    let (taken, next) = (self.label(), self.label());
                    self.branch(when, Exits([next, taken, next]));
                    self.bind(taken);
                    self.value(then);
                    self.push(Instruction::Yield(end));
                    self.bind(next);
                }
                self.value(otherwise);
                self.bind(end);
            }
        }
    }

    fn application(&mut self, function: &HigherOrder, lambdas: &[Lambda]) -> Application {
        let (first, outer) = (self.program.code.len(), self.in_loop);
        self.in_loop |= lambdas.iter().any(|lambda| !lambda.parameters.is_empty());
        let routine = |lambda: &Lambda| (lambda.parameters.clone(), self.expression(&lambda.body));
        let lambdas = lambdas.iter().map(routine).collect();
        self.in_loop = outer;
        let work = self.program.code[first..].iter().map(Instruction::work).sum();
        Application { function: function.clone(), lambdas, work }
    }

    fn call(&mut self, kernel: &Kernel, arguments: &[Expr]) {
        if let (Hint::Identity, [operand]) = (kernel.meaning(), arguments) {
            return self.value(operand);
        }
        let end = self.label();
        let last_effect = arguments.iter().rposition(Expr::has_effect).unwrap_or(0);
        for (at, argument) in arguments.iter().enumerate() {
            self.value(argument);
            let never_null = argument.value().is_some_and(|value| !value.is_null());
            if at < last_effect && !kernel.accepts_null(at) && !never_null {
                self.push(Instruction::SkipIfNull { arguments: at as u32 + 1, to: end });
            }
        }
        let kernel = pool(&mut self.program.kernels, kernel.clone());
        self.push(Instruction::Call { kernel, arguments: arguments.len() as u32 });
        self.bind(end);
    }

    fn compute_terms(&mut self, terms: &[Expr], decisive: bool) {
        let name = if decisive { "or" } else { "and" };
        let join = Kernel::new::<(Option<bool>, Option<bool>), Option<bool>>(
            name,
            move |_, (so_far, next)| if next == Some(decisive) { next } else { so_far.and(next) },
        );
        let kernel = pool(&mut self.program.kernels, join.hint(Hint::Junction(decisive)));
        let end = self.label();
        self.value(&terms[0]);
        for term in &terms[1..] {
            self.push(Instruction::SkipIfDecided { by: decisive, to: end });
            self.value(term);
            self.push(Instruction::Call { kernel, arguments: 2 });
        }
        self.bind(end);
    }
}
