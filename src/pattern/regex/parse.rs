//! The syntax of `java.util.regex`, above the level of single characters.

use hashbrown::HashMap;
use regex_syntax::hir::ClassUnicode;

use super::anchor::Anchor;
use super::class::Member;
use super::cursor::RegexCursor;
use super::cursor::Token::{Plain, Quoted};
use super::sets;
use super::tree::{Case, Node};
use crate::value::{Fault, Limits};

/// `\X`, after the rules for grapheme clusters in Unicode's annex 29.
const GRAPHEME: &str = r"(?x)(?>\r\n | [\p{Cc}\p{Zl}\p{Zp}] | (?:
    [\x{1F1E6}-\x{1F1FF}]{2}
    | [\x{1100}-\x{115F}]* (?:[\x{AC00}-\x{D7A3}] | [\x{1160}-\x{11A7}]) [\x{1160}-\x{11A7}]* [\x{11A8}-\x{11FF}]*
    | \p{IsExtended_Pictographic} (?:[\pM\p{IsEmoji_Modifier}]* \x{200D} \p{IsExtended_Pictographic})*
    | (?s:.)
    ) [\pM\p{IsEmoji_Modifier}\p{IsJoin_Control}\x{E0020}-\x{E007F}]*)";

/// A pattern's capturing groups.
#[derive(Debug, Default)]
pub(crate) struct Groups {
    /// The number of groups, without group 0, which is the whole match.
    pub(crate) count: u32,
    pub(crate) names: HashMap<String, u32>,
}

pub(super) struct Parser<'l> {
    pub(super) cursor: RegexCursor,
    groups: Groups,
    limits: &'l Limits,
    depth: usize,
    bytes: usize,
}

pub(super) fn parse(pattern: &str, limits: &Limits) -> Result<(Node, Groups), Fault> {
    let cursor = RegexCursor::new(pattern);
    let mut parser = Parser { cursor, groups: Groups::default(), limits, depth: 0, bytes: 0 };
    let tree = parser.alternatives()?;
    match parser.cursor.take() {
        Some(_) => Err(parser.cursor.error("`)` closes no group")),
        None => Ok((tree, parser.groups)),
    }
}

impl Parser<'_> {
    pub(super) fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.depth >= self.limits.nesting {
            return Err(Fault::limit("nesting", self.limits.nesting));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    /// Counts the memory of a set, since three characters of a pattern can name a large one.
    pub(super) fn charge(&mut self, set: &ClassUnicode) -> Result<(), Fault> {
        self.charge_bytes(size_of_val(set.ranges()))
    }

    fn charge_bytes(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += size_of::<Node>() + bytes;
        if self.bytes > self.limits.regex_bytes {
            return Err(super::too_large(self.limits));
        }
        Ok(())
    }

    fn alternatives(&mut self) -> Result<Node, Fault> {
        let mut alternatives = vec![self.sequence()?];
        while self.cursor.eat('|') {
            alternatives.push(self.sequence()?);
        }
        Ok(if alternatives.len() == 1 {
            alternatives.remove(0)
        } else {
            Node::Alternatives(alternatives)
        })
    }

    fn sequence(&mut self) -> Result<Node, Fault> {
        let mut steps = Vec::new();
        self.charge_bytes(0)?;
        while !matches!(self.cursor.peek(), None | Some(Plain('|' | ')'))) {
            let Some(atom) = self.atom()? else { continue };
            match &atom {
                Node::Set(set) => self.charge(set)?,
                _ => self.charge_bytes(0)?,
            }
            steps.push(self.repeated(atom)?);
        }
        Ok(Node::Sequence(steps))
    }

    /// Parses one item, or gives `None` for a group that only sets flags.
    fn atom(&mut self) -> Result<Option<Node>, Fault> {
        if self.cursor.peek() == Some(Plain('{')) {
            // Java accepts a count with nothing before it, which repeats the empty text.
            return Ok(Some(Node::Sequence(Vec::new())));
        }
        let flags = self.cursor.flags;
        let unix = flags.unix_lines;
        Ok(Some(match self.cursor.take() {
            Some(Plain('(')) => return self.nested(Parser::group),
            Some(Plain('[')) => Node::Set(self.class()?),
            Some(Plain('\\')) => self.escaped_atom()?,
            Some(Plain('^')) if flags.multiline => Node::Anchor(Anchor::LineStart { unix }),
            Some(Plain('^')) => Node::Anchor(Anchor::Start),
            Some(Plain('$')) if flags.multiline => Node::Anchor(Anchor::LineEnd { unix }),
            Some(Plain('$')) => Node::Anchor(Anchor::LastLineEnd { unix }),
            Some(Plain('.')) if flags.dot_all => Node::Set(sets::spelled("(?s).")),
            Some(Plain('.')) if unix => Node::Set(sets::spelled(r"[^\n]")),
            Some(Plain('.')) => Node::Set(sets::spelled(r"[^\n\r\x85\x{2028}\x{2029}]")),
            Some(Plain('*' | '+' | '?')) | None => {
                return Err(self.cursor.error("there is nothing to repeat"));
            }
            Some(Plain(char) | Quoted(char)) => Node::Set(self.set_of(Member::Code(char.into()))),
        }))
    }

    fn escaped_atom(&mut self) -> Result<Node, Fault> {
        let flags = self.cursor.flags;
        let (unicode, case) = (flags.unicode_classes, flags.case());
        Ok(match self.escaped_char()? {
            'A' => Node::Anchor(Anchor::Start),
            'z' => Node::Anchor(Anchor::End),
            'Z' => Node::Anchor(Anchor::LastLineEnd { unix: flags.unix_lines }),
            'b' => Node::Anchor(Anchor::Boundary { unicode, negated: false }),
            'B' => Node::Anchor(Anchor::Boundary { unicode, negated: true }),
            'G' => Node::PreviousEnd,
            'R' => self.expand(r"\r\n|\v")?,
            'X' => self.expand(GRAPHEME)?,
            'k' => self.named_reference(case)?,
            first @ '1'..='9' => {
                let mut group = u32::from(first) - u32::from('0');
                // Further digits belong to the number only while there is such a group.
                while let Some(longer) = self.cursor.take_if(|char| {
                    Some(group * 10 + char.to_digit(10)?)
                        .filter(|&longer| longer <= self.groups.count)
                }) {
                    group = longer;
                }
                Node::BackReference { group, case }
            }
            other => {
                let member = self.escape(other)?;
                Node::Set(self.set_of(member))
            }
        })
    }

    /// Parses the pattern that an escape is short for.
    fn expand(&mut self, pattern: &str) -> Result<Node, Fault> {
        let outer = std::mem::replace(&mut self.cursor, RegexCursor::new(pattern));
        self.alternatives().inspect(|_| self.cursor = outer)
    }

    fn named_reference(&mut self, case: Case) -> Result<Node, Fault> {
        self.cursor.expect('<')?;
        let name = self.group_name()?;
        match self.groups.names.get(&name) {
            Some(&group) => Ok(Node::BackReference { group, case }),
            None => Err(self.cursor.error(&format!("no group is named `{name:.60}`"))),
        }
    }

    fn group_name(&mut self) -> Result<String, Fault> {
        let next = || self.cursor.take_if(|char| char.is_ascii_alphanumeric().then_some(char));
        let name: String = std::iter::from_fn(next).collect();
        if !name.starts_with(char::is_alphabetic) {
            return Err(self.cursor.error("a group's name must start with a Latin letter"));
        }
        self.cursor.expect('>').map(|()| name)
    }

    /// Parses what follows a `(`.
    fn group(&mut self) -> Result<Option<Node>, Fault> {
        let outer = self.cursor.flags;
        let group = if !self.cursor.eat('?') {
            self.capture()?
        } else if self.cursor.eat('>') {
            Node::Atomic(Box::new(self.alternatives()?))
        } else if self.cursor.eat('<') {
            match self.around(true)? {
                Some(around) => around,
                None => self.named_capture()?,
            }
        } else if let Some(around) = self.around(false)? {
            around
        } else {
            self.inline_flags();
            if self.cursor.eat(')') {
                return Ok(None);
            } else if !self.cursor.eat(':') {
                return Err(self.cursor.error("unknown flag or kind of group"));
            }
            self.alternatives()?
        };
        self.cursor.expect(')')?;
        self.cursor.flags = outer;
        Ok(Some(group))
    }

    fn capture(&mut self) -> Result<Node, Fault> {
        self.groups.count += 1;
        Ok(Node::Capture(self.groups.count, Box::new(self.alternatives()?)))
    }

    fn named_capture(&mut self) -> Result<Node, Fault> {
        let name = self.group_name()?;
        if self.groups.names.insert(name, self.groups.count + 1).is_some() {
            return Err(self.cursor.error("two groups have this name"));
        }
        self.capture()
    }

    fn around(&mut self, behind: bool) -> Result<Option<Node>, Fault> {
        let negated = self.cursor.eat('!');
        if !negated && !self.cursor.eat('=') {
            return Ok(None);
        }
        let body = Box::new(self.alternatives()?);
        if behind && !body.has_obvious_length() {
            return Err(self.cursor.error("a look-behind must have an obvious greatest length"));
        }
        Ok(Some(Node::Around { body, behind, negated }))
    }

    fn inline_flags(&mut self) {
        let mut on = true;
        while let Some(Plain(letter)) = self.cursor.peek() {
            if letter == '-' && on {
                on = false;
            } else if !self.cursor.flags.set(letter, on) {
                break;
            }
            self.cursor.take_adjacent();
        }
    }

    fn repeated(&mut self, atom: Node) -> Result<Node, Fault> {
        let symbol = self.cursor.take_if(|char| "?*+{".contains(char).then_some(char));
        let (min, max) = match symbol {
            None => return Ok(atom),
            Some('?') => (0, Some(1)),
            Some('*') => (0, None),
            Some('+') => (1, None),
            Some(_) => self
                .counts()
                .ok_or_else(|| self.cursor.error("a count must be like {2}, {2,} or {2,5}"))?,
        };
        let greedy = !self.cursor.eat('?');
        let repeat = Node::Repeat { body: Box::new(atom), min, max, greedy };
        Ok(if greedy && self.cursor.eat('+') { Node::Atomic(Box::new(repeat)) } else { repeat })
    }

    /// Parses what follows a `{`.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        self.cursor.look(0).filter(|token| token.char().is_ascii_digit())?;
        let min = self.cursor.number(10)?;
        let max = if self.cursor.eat(',') { self.cursor.number(10) } else { Some(min) };
        let valid = (min..=i32::MAX.unsigned_abs()).contains(&max.unwrap_or(min));
        (valid && self.cursor.eat('}')).then_some((min, max))
    }
}
