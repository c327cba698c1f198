//! The syntax that stands for one character: escapes and bracketed classes.

use regex_syntax::hir::ClassUnicode;

use super::cursor::Token::{Plain, Quoted};
use super::parse::Parser;
use super::sets;
use crate::value::Fault;

pub(super) enum Member {
    /// A code point, which may be a surrogate.
    Code(u32),
    Set(ClassUnicode),
}

impl Parser<'_> {
    pub(super) fn set_of(&self, member: Member) -> ClassUnicode {
        match member {
            Member::Code(code) => sets::range(code, code, self.cursor.flags.case()),
            Member::Set(set) => set,
        }
    }

    /// Parses what follows a `[`: unions of members, with `&&` between them.
    pub(super) fn class(&mut self) -> Result<ClassUnicode, Fault> {
        let negated = self.cursor.look(0) == Some(Plain('^')) && self.cursor.eat('^');
        let mut common: Option<ClassUnicode> = None;
        let mut may_close = false;
        loop {
            if let Some(mut union) = self.union(may_close)? {
                common.inspect(|common| union.intersect(common));
                self.charge(&union)?;
                common = Some(union);
            }
            may_close = true;
            if self.cursor.eat(']') {
                break;
            }
            self.cursor.expect('&')?;
            self.cursor.expect('&')?;
        }
        let mut set = common.ok_or_else(|| self.cursor.error("`&&` has nothing on either side"))?;
        if negated {
            set.negate();
        }
        Ok(set)
    }

    /// The members up to a `&&` or `]`, if there are any. A class's first `]` is a member.
    fn union(&mut self, may_close: bool) -> Result<Option<ClassUnicode>, Fault> {
        let mut ranges: Option<Vec<_>> = None;
        loop {
            let set = match self.cursor.peek() {
                Some(Plain(']')) if may_close || ranges.is_some() => break,
                Some(Plain('&')) if self.cursor.look(1) == Some(Plain('&')) => break,
                Some(Plain('[')) => {
                    self.cursor.take();
                    self.nested(Parser::class)?
                }
                _ => self.member_or_range()?,
            };
            self.charge(&set)?;
            ranges.get_or_insert_default().extend(set.iter().copied());
        }
        Ok(ranges.map(ClassUnicode::new))
    }

    fn member_or_range(&mut self) -> Result<ClassUnicode, Fault> {
        let member = self.member(false)?;
        let Member::Code(first) = member else { return Ok(self.set_of(member)) };
        if self.cursor.peek() != Some(Plain('-'))
            || matches!(self.cursor.look(1), Some(Plain('[' | ']')))
        {
            return Ok(self.set_of(member));
        }
        self.cursor.take();
        match self.member(true)? {
            Member::Code(last) if first <= last => {
                Ok(sets::range(first, last, self.cursor.flags.case()))
            }
            _ => Err(self
                .cursor
                .error("a range must end with a character that is not before its first")),
        }
    }

    fn member(&mut self, ends_range: bool) -> Result<Member, Fault> {
        match self.cursor.take() {
            Some(Plain('\\')) => match self.escaped_char()? {
                'v' if ends_range || self.cursor.look(0) == Some(Plain('-')) => {
                    Ok(Member::Code(0x0B))
                }
                other => self.escape(other),
            },
            Some(Plain(char) | Quoted(char)) => Ok(Member::Code(char.into())),
            None => Err(self.cursor.error("`]` is missing")),
        }
    }

    /// Takes the character after a backslash.
    pub(super) fn escaped_char(&mut self) -> Result<char, Fault> {
        let token = self.cursor.take_adjacent();
        token
            .map(|token| token.char())
            .ok_or_else(|| self.cursor.error("nothing follows the backslash"))
    }

    /// Reads the rest of an escape that starts with a backslash and `first`.
    pub(super) fn escape(&mut self, first: char) -> Result<Member, Fault> {
        if let Some(set) = sets::shorthand(first, self.cursor.flags.unicode_classes) {
            return Ok(Member::Set(set));
        }
        let code = match first {
            'p' | 'P' => return self.property(first == 'P').map(Member::Set),
            'a' => Some(0x07),
            't' => Some(0x09),
            'n' => Some(0x0A),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'e' => Some(0x1B),
            'c' => self.cursor.take().map(|token| u32::from(token.char()) ^ 0x40),
            '0' => self.octal(),
            'x' if self.cursor.eat('{') => self
                .cursor
                .number(16)
                .filter(|&code| code <= char::MAX.into() && self.cursor.eat('}')),
            'x' => self.hexadecimal(2),
            'u' => self.utf16(),
            'N' => {
                return Err(self.cursor.error(r"characters have no names here; write `\x{...}`"));
            }
            _ => (!first.is_ascii_alphanumeric()).then_some(first.into()),
        };
        code.map(Member::Code).ok_or_else(|| self.cursor.error(&format!(r"bad escape `\{first}`")))
    }

    fn octal(&mut self) -> Option<u32> {
        let first = self.cursor.digit(8)?;
        let more = std::iter::from_fn(|| self.cursor.digit(8)).take(if first <= 3 { 2 } else { 1 });
        Some(more.fold(first, |code, digit| code * 8 + digit))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(code * 16 + self.cursor.digit(16)?))
    }

    /// One `\u` escape, or two that make a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let first = self.hexadecimal(4)?;
        let after_first = self.cursor.at;
        if (0xD800..0xDC00).contains(&first)
            && self.cursor.eat('\\')
            && self.cursor.eat('u')
            && let second @ 0xDC00..0xE000 = self.hexadecimal(4)?
        {
            return Some(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00));
        }
        self.cursor.at = after_first;
        Some(first)
    }

    fn property(&mut self, negated: bool) -> Result<ClassUnicode, Fault> {
        let mut name = String::new();
        if self.cursor.eat('{') {
            self.cursor.peek();
            while self.cursor.look(0).is_some_and(|token| token != Plain('}')) {
                name.extend(self.cursor.take_adjacent().map(|token| token.char()));
            }
            self.cursor.expect('}')?;
        } else {
            name.extend(self.cursor.take().map(|token| token.char()));
        }
        let flags = self.cursor.flags;
        let mut set = sets::property(&name, flags.case(), flags.unicode_classes)
            .ok_or_else(|| self.cursor.error(&format!("unknown property `{name:.60}`")))?;
        if negated {
            set.negate();
        }
        Ok(set)
    }
}
