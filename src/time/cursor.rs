//! The reading position that all parsers of dates, times and intervals share.

#[derive(Clone, Copy)]
pub(super) struct TimeCursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> TimeCursor<'a> {
    #[inline]
    pub(super) fn new(text: &'a str) -> TimeCursor<'a> {
        TimeCursor { text, at: 0 }
    }

    /// Leaves out the spaces and control characters around `text`, as Spark's casts do.
    #[inline]
    pub(super) fn trimmed(text: &'a str) -> TimeCursor<'a> {
        TimeCursor::new(text.trim_matches(|c| c <= ' ' || c == '\x7f'))
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Steps over `byte` if it is next.
    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    /// Steps over `word` if it is next, in any letter case.
    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let next = self.text.as_bytes().get(self.at..self.at + word.len());
        let found = next.is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()));
        self.at += if found { word.len() } else { 0 };
        found
    }

    /// Steps over the ASCII characters that are `wanted`, and gives them.
    #[inline]
    pub(super) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while self.peek().is_some_and(|byte| byte.is_ascii() && wanted(byte)) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Steps over spaces and control characters, and says whether there were any.
    pub(super) fn eat_spaces(&mut self) -> bool {
        !self.take_while(|byte| byte <= b' ').is_empty()
    }

    /// Steps over a sign, and returns 1 for `+` and -1 for `-`.
    #[inline]
    pub(super) fn sign(&mut self) -> Option<i32> {
        if self.eat(b'-') { Some(-1) } else { self.eat(b'+').then_some(1) }
    }

    /// Steps over up to `most` digits. Returns their value, which saturates at `u64::MAX`, and
    /// their count.
    #[inline]
    pub(super) fn counted_digits(&mut self, most: usize) -> (u64, usize) {
        let (mut value, mut count) = (0_u64, 0);
        while count < most
            && let Some(digit @ b'0'..=b'9') = self.peek()
        {
            let digit = u64::from(digit - b'0');
            value = if value < u64::MAX / 10 { value * 10 + digit } else { u64::MAX };
            count += 1;
            self.at += 1;
        }
        (value, count)
    }

    /// Steps over `least` to `most` digits, and returns their value.
    #[inline]
    pub(super) fn digits(&mut self, least: usize, most: usize) -> Option<u32> {
        if (least, most) == (2, 2) {
            let &[tens @ b'0'..=b'9', ones @ b'0'..=b'9'] =
                self.text.as_bytes().get(self.at..self.at + 2)?
            else {
                return None;
            };
            self.at += 2;
            return Some(u32::from((tens - b'0') * 10 + (ones - b'0')));
        }
        let (value, count) = self.counted_digits(most);
        if count >= least { value.try_into().ok() } else { None }
    }

    /// Steps over `least` to `most` digits of a fraction of a second, and returns whole
    /// microseconds.
    #[inline]
    pub(super) fn fraction(&mut self, least: usize, most: usize) -> Option<u32> {
        const SCALES: [u32; 7] = [0, 100_000, 10_000, 1000, 100, 10, 1];
        let (value, count) = self.counted_digits(most.min(6));
        let (_, dropped) = self.counted_digits(most - count);
        (count + dropped >= least).then(|| value as u32 * SCALES[count])
    }
}
