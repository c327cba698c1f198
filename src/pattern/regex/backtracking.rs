//! Patterns with look-around, back-references or atomic groups, which run on a budget of steps.
//!
//! `fancy-regex` counts only the times that it backtracks, not the text that it reads in between,
//! so its limit does not bound the time of a pattern such as `(?=.*x)(?=.*y)a`. Here each
//! character that is read is a step.

use std::cell::RefCell;

use thread_local::ThreadLocal;

use super::anchor::Anchor;
use super::program::{Once, Op, Program};
use super::sets::CharSet;
use super::tree::{Case, Node};
use super::{Slot, slot, too_large};
use crate::pattern::Needle;
use crate::value::{Fault, Limits, Scratch, recurse};

/// Steps that are granted besides the limit, so that a long text alone does not use it up.
const STEPS_FOR_A_BYTE: usize = 32;
/// A step takes about as long as looking at four bytes.
const WORK_FOR_A_STEP: usize = 4;

#[derive(Debug)]
pub(crate) struct Backtracking {
    program: Program,
    required: Option<Needle>,
    is_anchored: bool,
    bytes: usize,
    limits: Limits,
    memory: ThreadLocal<RefCell<Memory>>,
}

#[derive(Debug, Default)]
struct Memory {
    registers: Vec<Slot>,
    undo: Vec<Undo>,
}

/// What to do when the path taken so far fails.
#[derive(Debug)]
enum Undo {
    Restore {
        register: usize,
        before: Slot,
    },
    /// Goes on at instruction `op`, from each place between `at` and back to `earliest` in turn.
    Retry {
        op: usize,
        at: usize,
        earliest: usize,
    },
}

impl Backtracking {
    pub(super) fn new(tree: &Node, groups: u32, limits: &Limits) -> Backtracking {
        let program = Program::new(tree, groups);
        Backtracking {
            is_anchored: matches!(program.ops.first(), Some(Op::Anchor(Anchor::Start))),
            program,
            bytes: tree.bytes(),
            required: super::literals::required(tree),
            limits: *limits,
            memory: ThreadLocal::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The steps that all searches in a text may take before they count towards the limit.
    pub(super) fn grant(text: &str) -> usize {
        STEPS_FOR_A_BYTE * text.len()
    }

    pub(crate) fn is_match(&self, text: &str, scratch: &Scratch) -> Result<bool, Fault> {
        self.find(text, 0, 0, (scratch, &mut Backtracking::grant(text)), &mut [])
    }

    /// Finds the first match at or after `from`, on the steps that are granted and then the row's.
    pub(super) fn find(
        &self,
        text: &str,
        from: usize,
        previous_end: usize,
        (scratch, granted): (&Scratch, &mut usize),
        slots: &mut [Slot],
    ) -> Result<bool, Fault> {
        let affordable = scratch.work_left() / WORK_FOR_A_STEP + 1;
        let budget = granted.saturating_add(scratch.regex_steps_left()).min(affordable);
        let mut left = budget;
        let found = self.search(text, from, previous_end, &mut left, slots);
        let taken = budget - left;
        scratch.count_regex_steps(taken.saturating_sub(*granted));
        *granted = granted.saturating_sub(taken);
        scratch.spend(taken.saturating_mul(WORK_FOR_A_STEP)).and(found)
    }

    fn search(
        &self,
        text: &str,
        from: usize,
        previous_end: usize,
        steps: &mut usize,
        slots: &mut [Slot],
    ) -> Result<bool, Fault> {
        if self.required.as_ref().is_some_and(|it| it.find(&text.as_bytes()[from..]).is_none()) {
            return Ok(false);
        }
        let Memory { registers, undo } = &mut *self.memory.get_or_default().borrow_mut();
        undo.clear();
        registers.clear();
        registers.resize(self.program.registers, None);
        let mut attempt = Attempt { regex: self, text, previous_end, steps, registers, undo };
        attempt.spend(self.program.registers)?;
        let last = if self.is_anchored { 0 } else { text.len() };
        for start in (from..=last).filter(|&start| text.is_char_boundary(start)) {
            if let Some(end) = attempt.run(0, start, None)? {
                registers[..2].copy_from_slice(&[slot(start), slot(end)]);
                slots.copy_from_slice(&registers[..slots.len()]);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Attempt<'r> {
    regex: &'r Backtracking,
    text: &'r str,
    previous_end: usize,
    steps: &'r mut usize,
    registers: &'r mut [Slot],
    undo: &'r mut Vec<Undo>,
}

impl Attempt<'_> {
    /// Runs from instruction `op` to an `Accept`, and gives the place there, which must be `end`.
    fn run(
        &mut self,
        mut op: usize,
        mut at: usize,
        end: Option<usize>,
    ) -> Result<Option<usize>, Fault> {
        let (regex, base) = (self.regex, self.undo.len());
        loop {
            self.spend(1)?;
            let instruction = &regex.program.ops[op];
            if matches!(instruction, Op::Accept) && end.is_none_or(|end| end == at) {
                self.undo.truncate(base);
                return Ok(Some(at));
            }
            match self.step(instruction, op + 1, at)?.or_else(|| self.backtrack(base)) {
                Some(next) => (op, at) = next,
                None => return Ok(None),
            }
        }
    }

    /// The instruction and the place to go on with, unless this instruction fails.
    #[inline]
    fn step(
        &mut self,
        instruction: &Op,
        next: usize,
        at: usize,
    ) -> Result<Option<(usize, usize)>, Fault> {
        let stay = Some((next, at));
        Ok(match *instruction {
            Op::Run { ref set, min, max } => {
                self.run_of(set, min, max, next, at)?.map(|end| (next, end))
            }
            Op::Anchor(anchor) => stay.filter(|_| anchor.holds(self.text, at)),
            Op::PreviousEnd => stay.filter(|_| at == self.previous_end),
            Op::BackReference { start, case } => {
                self.repetition(start, case, at)?.map(|end| (next, end))
            }
            Op::Fork(other) => self.retry(other, at, at).map(|()| stay)?,
            Op::Jump(target) => Some((target, at)),
            Op::Mark(mark) => self.set(mark, at).map(|()| stay)?,
            Op::Capture { start, mark } => {
                self.set(start, self.get(mark))?;
                self.set(start + 1, at).map(|()| stay)?
            }
            Op::StartLoop(count) => self.set(count, 0).map(|()| stay)?,
            Op::Loop { count, min, max, greedy, exit } => match self.get(count) {
                rounds if rounds < min => stay,
                rounds if rounds == max => Some((exit, at)),
                _ if greedy => self.retry(exit, at, at).map(|()| stay)?,
                _ => self.retry(next, at, at).map(|()| Some((exit, at)))?,
            },
            Op::EndRound { mark, .. } if self.get(mark) == at => stay,
            Op::EndRound { count, head, .. } => {
                self.set(count, self.get(count) + 1).map(|()| Some((head, at)))?
            }
            Op::Once { ref kind, exit } => {
                recurse(|| self.once(kind, next, at))?.map(|at| (exit, at))
            }
            Op::Accept => None,
        })
    }

    #[inline]
    fn run_of(
        &mut self,
        set: &CharSet,
        min: usize,
        max: usize,
        next: usize,
        at: usize,
    ) -> Result<Option<usize>, Fault> {
        let (mut count, mut earliest, mut end) = (0, at, at);
        for char in self.text[at..].chars().take(max).take_while(|&char| set.contains(char)) {
            (count, end) = (count + 1, end + char.len_utf8());
            earliest = if count == min { end } else { earliest };
        }
        self.spend(count)?;
        if count > min {
            self.retry(next, self.text.floor_char_boundary(end - 1), earliest)?;
        }
        Ok((count >= min).then_some(end))
    }

    /// Where the text of a group ends, if it stands at `at` once more.
    fn repetition(&mut self, start: usize, case: Case, at: usize) -> Result<Option<usize>, Fault> {
        let (Some(start), Some(end)) = (self.registers[start], self.registers[start + 1]) else {
            return Ok(None);
        };
        let (group, mut rest) = (&self.text[start.get()..end.get()], self.text[at..].chars());
        let fold = |char: char| match case {
            Case::Exact => Some(char),
            Case::Ascii => Some(char.to_ascii_lowercase()),
            Case::Unicode if char.to_uppercase().len() > 1 => char.to_lowercase().next(),
            Case::Unicode => char.to_uppercase().flat_map(char::to_lowercase).next(),
        };
        let differs = group.chars().position(|char| rest.next().and_then(fold) != fold(char));
        let end = self.text.len() - rest.as_str().len();
        self.spend(end - at).map(|()| differs.is_none().then_some(end))
    }

    fn once(&mut self, kind: &Once, body: usize, at: usize) -> Result<Option<usize>, Fault> {
        let (found, negated) = match *kind {
            Once::Atomic => return self.run(body, at, None),
            Once::Ahead { negated } => (self.run(body, at, None)?.is_some(), negated),
            Once::Behind { negated, ref chars } => {
                let earlier = self.text[..at].char_indices().rev().map(|(start, _)| start);
                let mut starts = [at].into_iter().chain(earlier).take(chars.end).skip(chars.start);
                self.spend(chars.start.min(at))?;
                let found = starts.find_map(|start| self.run(body, start, Some(at)).transpose());
                (found.transpose()?.is_some(), negated)
            }
        };
        Ok((found != negated).then_some(at))
    }

    /// Undoes the latest choice above `base`, and gives its next option.
    fn backtrack(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.undo.len() > base {
            match self.undo.pop()? {
                Undo::Restore { register, before } => self.registers[register] = before,
                Undo::Retry { op, at, earliest } => {
                    if at > earliest {
                        self.undo.push(Undo::Retry {
                            op,
                            at: self.text.floor_char_boundary(at - 1),
                            earliest,
                        });
                    }
                    return Some((op, at));
                }
            }
        }
        None
    }

    fn get(&self, register: usize) -> usize {
        self.registers[register].map_or(0, |value| value.get())
    }

    fn set(&mut self, register: usize, value: usize) -> Result<(), Fault> {
        let before = std::mem::replace(&mut self.registers[register], slot(value));
        self.remember(Undo::Restore { register, before })
    }

    fn retry(&mut self, op: usize, at: usize, earliest: usize) -> Result<(), Fault> {
        self.remember(Undo::Retry { op, at, earliest })
    }

    fn remember(&mut self, undo: Undo) -> Result<(), Fault> {
        self.undo.push(undo);
        let limits = &self.regex.limits;
        if size_of_val(self.undo.as_slice()) > limits.regex_bytes {
            Err(too_large(limits))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        let left = self.steps.checked_sub(steps);
        *self.steps = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| Fault::limit("regex_steps", self.regex.limits.regex_steps))
    }
}
