//! A pattern as instructions for the backtracking engine.

use std::ops::Range;

use super::anchor::Anchor;
use super::sets::CharSet;
use super::tree::{Case, Node};

#[derive(Debug)]
pub(super) struct Program {
    pub(super) ops: Vec<Op>,
    /// The start and end of each group come first.
    pub(super) registers: usize,
    groups: u32,
}

#[derive(Debug)]
pub(super) enum Op {
    /// So many characters of a set, as many as possible first.
    Run {
        set: CharSet,
        min: usize,
        max: usize,
    },
    Anchor(Anchor),
    PreviousEnd,
    BackReference {
        start: usize,
        case: Case,
    },
    /// Goes on, and on failure tries this instruction instead.
    Fork(usize),
    Jump(usize),
    /// Puts the position in a register.
    Mark(usize),
    /// Sets a group to the text since a mark.
    Capture {
        start: usize,
        mark: usize,
    },
    /// Sets a loop's count to zero.
    StartLoop(usize),
    /// Decides whether to run the body that follows once more.
    Loop {
        count: usize,
        min: usize,
        max: usize,
        greedy: bool,
        exit: usize,
    },
    /// Counts a round and goes back to `head`, unless the round has matched nothing since `mark`.
    EndRound {
        count: usize,
        mark: usize,
        head: usize,
    },
    /// Runs the instructions that follow, up to their `Accept`, and never goes back into them.
    Once {
        kind: Once,
        exit: usize,
    },
    Accept,
}

#[derive(Debug)]
pub(super) enum Once {
    Atomic,
    Ahead { negated: bool },
    Behind { negated: bool, chars: Range<usize> },
}

impl Program {
    pub(super) fn new(tree: &Node, groups: u32) -> Program {
        let mut program = Program { ops: Vec::new(), registers: 2 * (groups as usize + 1), groups };
        program.add(tree);
        program.ops.push(Op::Accept);
        program
    }

    fn add(&mut self, node: &Node) {
        let unbounded = |max: Option<u32>| max.map_or(usize::MAX, |max| max as usize);
        match *node {
            Node::Set(ref set) => {
                self.ops.push(Op::Run { set: CharSet::new(set.clone()), min: 1, max: 1 })
            }
            Node::Anchor(anchor) => self.ops.push(Op::Anchor(anchor)),
            Node::PreviousEnd => self.ops.push(Op::PreviousEnd),
            Node::BackReference { group, .. } if group > self.groups => self.add(&Node::nothing()),
            Node::BackReference { group, case } => {
                self.ops.push(Op::BackReference { start: 2 * group as usize, case })
            }
            Node::Sequence(ref steps) => steps.iter().for_each(|step| self.add(step)),
            Node::Alternatives(ref alternatives) => self.add_alternatives(alternatives),
            Node::Capture(group, ref body) => {
                let mark = self.add_marked(body);
                self.ops.push(Op::Capture { start: 2 * group as usize, mark });
            }
            Node::Repeat { ref body, min, max, greedy } => match &**body {
                Node::Set(set) if greedy => {
                    self.ops.push(Op::Run {
                        set: CharSet::new(set.clone()),
                        min: min as usize,
                        max: unbounded(max),
                    });
                }
                _ => self.add_loop(body, min as usize, unbounded(max), greedy),
            },
            Node::Atomic(ref body) => self.add_once(Once::Atomic, body),
            Node::Around { ref body, behind: false, negated } => {
                self.add_once(Once::Ahead { negated }, body)
            }
            Node::Around { ref body, behind: true, negated } => {
                let (least, most) = body.lengths();
                self.add_once(Once::Behind { negated, chars: least..most.saturating_add(1) }, body);
            }
        }
    }

    fn add_alternatives(&mut self, alternatives: &[Node]) {
        let Some((last, others)) = alternatives.split_last() else { return };
        let mut exits = Vec::new();
        for alternative in others {
            let fork = self.reserve();
            self.add(alternative);
            exits.push(self.reserve());
            self.ops[fork] = Op::Fork(self.ops.len());
        }
        self.add(last);
        let end = self.ops.len();
        exits.into_iter().for_each(|exit| self.ops[exit] = Op::Jump(end));
    }

    fn add_loop(&mut self, body: &Node, min: usize, max: usize, greedy: bool) {
        let count = self.register();
        self.ops.push(Op::StartLoop(count));
        let head = self.reserve();
        let mark = self.add_marked(body);
        self.ops.push(Op::EndRound { count, mark, head });
        self.ops[head] = Op::Loop { count, min, max, greedy, exit: self.ops.len() };
    }

    fn add_once(&mut self, kind: Once, body: &Node) {
        let head = self.reserve();
        self.add(body);
        self.ops.push(Op::Accept);
        self.ops[head] = Op::Once { kind, exit: self.ops.len() };
    }

    /// Gives the register that holds where `body` started.
    fn add_marked(&mut self, body: &Node) -> usize {
        let mark = self.register();
        self.ops.push(Op::Mark(mark));
        self.add(body);
        mark
    }

    /// Makes room for an instruction whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.ops.push(Op::Accept);
        self.ops.len() - 1
    }

    fn register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }
}
