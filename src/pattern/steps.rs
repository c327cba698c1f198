//! A pattern as steps over classes of bytes, which the batch VM follows through all the rows of a
//! block at once.
//!
//! What steps cannot say exactly, they say loosely: they then match at least the texts that the
//! pattern does, and [`Steps::doubt`] tells which of their matches the pattern has to confirm.

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

/// A pattern with more nodes and bytes than this is matched sooner by an automaton, row by row.
const MOST_PARTS: usize = 256;
/// A run has to fit in the 64 bytes after a chunk of text.
const WIDEST_RUN: usize = 63;
/// Each optional repetition is a step of its own, so more than this many count as any number.
const MOST_OPTIONAL: u32 = 8;

/// The bytes `b` for which `(b | fold) - low <= span`. A `fold` of 0x20 ignores letter case.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteRange {
    pub(crate) fold: u8,
    pub(crate) low: u8,
    pub(crate) span: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ByteClass {
    Range(ByteRange),
    /// An ASCII byte `b` is a member if `columns[b % 16]` has bit `b / 16`.
    Table {
        columns: [u8; 16],
        beyond_ascii: bool,
    },
}

impl ByteClass {
    const ANY: ByteClass = ByteClass::between(0, 0xff);
    /// The first byte of a character beyond ASCII.
    pub(crate) const LEADING: ByteClass = ByteClass::between(0xc0, 0xff);
    /// Any further byte of such a character.
    pub(crate) const CONTINUING: ByteClass = ByteClass::between(0x80, 0xbf);

    pub(crate) const fn between(low: u8, high: u8) -> ByteClass {
        ByteClass::Range(ByteRange { fold: 0, low, span: high - low })
    }

    /// The bytes of the characters in `class`, and whether any of those is beyond ASCII.
    fn of(class: &Class) -> (ByteClass, bool) {
        let ranges: Vec<(u32, u32)> = match class {
            Class::Unicode(set) => {
                set.iter().map(|it| (it.start().into(), it.end().into())).collect()
            }
            Class::Bytes(set) => {
                set.iter().map(|it| (it.start().into(), it.end().into())).collect()
            }
        };
        let beyond_ascii = ranges.last().is_some_and(|&(_, high)| high >= 0x80);
        let bytes = match ranges[..] {
            [(0, 0xff..)] => ByteClass::ANY,
            [(low, high @ ..0x80)] => ByteClass::between(low as u8, high as u8),
            [(upper @ 0x41.., last @ ..=0x5a), lower] if lower == (upper + 0x20, last + 0x20) => {
                ByteClass::Range(ByteRange {
                    fold: 0x20,
                    low: lower.0 as u8,
                    span: (last - upper) as u8,
                })
            }
            _ => {
                let mut columns = [0; 16];
                for byte in ranges.iter().flat_map(|&(low, high)| low..=high.min(0x7f)) {
                    columns[byte as usize % 16] |= 1 << (byte / 16);
                }
                ByteClass::Table { columns, beyond_ascii }
            }
        };
        (bytes, beyond_ascii)
    }
}

impl ByteRange {
    /// Roughly how often ordinary text has one of these bytes.
    fn frequency(self) -> u32 {
        let of = |byte: u8| match byte {
            b' ' | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 8,
            b'a'..=b'z' | b'0'..=b'9' | b'.' | b'/' => 3,
            _ => 1,
        };
        (self.low..=self.low + self.span).map(of).sum()
    }
}

/// A class for each of some bytes in a row. Each class is kept with its offset.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// The rarest come first, to rule out the most text.
    ranges: Vec<(usize, ByteRange)>,
    others: Vec<(usize, ByteClass)>,
}

impl Run {
    pub(crate) fn new(classes: Vec<ByteClass>) -> Run {
        debug_assert!((1..=WIDEST_RUN).contains(&classes.len()));
        let mut run = Run { ranges: Vec::new(), others: Vec::new() };
        for (offset, class) in classes.into_iter().enumerate() {
            match class {
                ByteClass::Range(range) => run.ranges.push((offset, range)),
                ByteClass::Table { .. } => run.others.push((offset, class)),
            }
        }
        // Neighbouring letters often occur together, so `offset % 3` breaks ties in favour of
        // checking letters that are apart.
        run.ranges.sort_by_key(|&(offset, range)| (range.frequency(), offset % 3));
        run
    }

    pub(crate) fn width(&self) -> usize {
        self.ranges.len() + self.others.len()
    }

    pub(crate) fn ranges(&self) -> &[(usize, ByteRange)] {
        &self.ranges
    }

    pub(crate) fn others(&self) -> &[(usize, ByteClass)] {
        &self.others
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Start,
    /// The end of the text. Some earlier step must have taken a byte.
    End,
    Run(Run),
    /// Any number of bytes of a class, or none.
    Repeat(ByteClass),
    Either(Vec<Vec<Step>>),
}

/// The texts in which a match of the steps may be no match of the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    None,
    BeyondAscii,
    All,
}

/// Steps that take at least one byte.
#[derive(Clone, Debug)]
pub(crate) struct Steps {
    pub(crate) steps: Vec<Step>,
    pub(crate) doubt: Doubt,
}

impl Steps {
    /// `None` if the pattern is too large, or can match where there is no byte to put a marker after.
    pub(super) fn new(pattern: &Hir) -> Option<Box<Steps>> {
        let mut writer = StepWriter { parts_left: MOST_PARTS, doubt: Doubt::None };
        let mut steps = writer.sequence(pattern)?;
        while let Some(Step::Repeat(_)) = steps.last() {
            steps.pop();
        }
        (!can_be_empty(&steps, true)?).then(|| Box::new(Steps { steps, doubt: writer.doubt }))
    }
}

/// Whether no byte need have been taken after `steps`; `None` if that can be so at a [`Step::End`].
fn can_be_empty(steps: &[Step], was_empty: bool) -> Option<bool> {
    steps.iter().try_fold(was_empty, |is_empty, step| match step {
        Step::Start | Step::Repeat(_) => Some(is_empty),
        Step::End => (!is_empty).then_some(false),
        Step::Run(_) => Some(false),
        Step::Either(choices) => {
            choices.iter().try_fold(false, |any, steps| Some(any | can_be_empty(steps, is_empty)?))
        }
    })
}

/// Steps that are being written, and the classes of the run that they end with.
#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    run: Vec<ByteClass>,
}

impl Sequence {
    fn end_run(&mut self) {
        let runs = self.run.chunks(WIDEST_RUN).map(|classes| Step::Run(Run::new(classes.to_vec())));
        self.steps.extend(runs);
        self.run.clear();
    }

    fn push(&mut self, step: Step) {
        self.end_run();
        self.steps.push(step);
    }
}

struct StepWriter {
    parts_left: usize,
    doubt: Doubt,
}

impl StepWriter {
    fn sequence(&mut self, pattern: &Hir) -> Option<Vec<Step>> {
        let mut sequence = Sequence::default();
        self.write(pattern, &mut sequence)?;
        sequence.end_run();
        Some(sequence.steps)
    }

    fn write(&mut self, pattern: &Hir, out: &mut Sequence) -> Option<()> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        match pattern.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => {
                self.parts_left = self.parts_left.checked_sub(literal.0.len())?;
                out.run.extend(literal.0.iter().map(|&byte| ByteClass::between(byte, byte)));
            }
            HirKind::Class(class) => {
                let (bytes, beyond_ascii) = ByteClass::of(class);
                out.run.push(bytes);
                if beyond_ascii {
                    out.push(Step::Repeat(ByteClass::CONTINUING));
                    self.doubt = self.doubt.max(Doubt::BeyondAscii);
                }
            }
            HirKind::Look(Look::Start) => out.push(Step::Start),
            HirKind::Look(Look::End) => out.push(Step::End),
            HirKind::Look(_) => self.doubt = Doubt::All,
            HirKind::Capture(group) => self.write(&group.sub, out)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part, out))?,
            HirKind::Alternation(choices) => {
                let choices = choices.iter().map(|choice| self.sequence(choice));
                out.push(Step::Either(choices.collect::<Option<_>>()?));
            }
            HirKind::Repetition(repetition) => self.repeat(repetition, out)?,
        }
        Some(())
    }

    fn repeat(
        &mut self,
        &Repetition { min, max, ref sub, .. }: &Repetition,
        out: &mut Sequence,
    ) -> Option<()> {
        let optional = max.map(|max| max - min).filter(|&optional| optional <= MOST_OPTIONAL);
        // The optional part comes first, where an open start makes it cost nothing.
        match (optional, sub.kind()) {
            (Some(optional), _) => {
                for _ in 0..optional {
                    out.push(Step::Either(vec![self.sequence(sub)?, Vec::new()]));
                }
            }
            (None, HirKind::Class(class)) if max.is_none() => {
                let (bytes, beyond_ascii) = ByteClass::of(class);
                out.push(Step::Repeat(bytes));
                let is_any_byte =
                    matches!(class, Class::Bytes(set) if set.iter().any(|it| it.len() == 256));
                if beyond_ascii && !is_any_byte {
                    self.doubt = self.doubt.max(Doubt::BeyondAscii);
                }
            }
            (None, HirKind::Literal(literal)) if let (None, &[byte]) = (max, &*literal.0) => {
                out.push(Step::Repeat(ByteClass::between(byte, byte)));
            }
            (None, _) => {
                out.push(Step::Repeat(ByteClass::ANY));
                self.doubt = Doubt::All;
            }
        }
        (0..min).try_for_each(|_| self.write(sub, out))
    }
}
