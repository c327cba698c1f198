//! Looking up a short text among a few others, without a branch on its bytes.

use std::hint::select_unpredictable;

use super::text_set::Perfect;

/// A text as a few words, which are equal only for equal texts of up to `WHOLE_BYTES`.
pub(crate) trait Sketch: Copy {
    const WHOLE_BYTES: usize;
    /// The sketch of no text at all.
    const NONE: Self;

    fn of(text: &[u8]) -> Self;

    /// All of the sketch in one word, which two sketches seldom share.
    fn digest(self) -> u64;

    fn is(self, other: Self) -> bool;
}

/// A text's length with its first, middle and last byte. Making it takes no branch on the length.
#[derive(Clone, Copy)]
pub(crate) struct Code(u64);

impl Sketch for Code {
    const WHOLE_BYTES: usize = 3;
    const NONE: Code = Code(u64::MAX);

    #[inline(always)]
    fn of(text: &[u8]) -> Code {
        let [first, ..] = *text else { return Code(0) };
        let (middle, last) = (text[text.len() / 2], text[text.len() - 1]);
        Code((text.len() as u64) << 24 | u64::from(u32::from_le_bytes([first, middle, last, 0])))
    }

    #[inline(always)]
    fn digest(self) -> u64 {
        self.0
    }

    #[inline(always)]
    fn is(self, other: Code) -> bool {
        self.0 == other.0
    }
}

/// Sixteen bytes from a text's start, middle and end, and then its length.
#[derive(Clone, Copy)]
pub(crate) struct Signature(pub(crate) [u64; 3]);

impl Sketch for Signature {
    const WHOLE_BYTES: usize = 16;
    const NONE: Signature = Signature([u64::MAX; 3]);

    #[inline(always)]
    fn of(text: &[u8]) -> Signature {
        let len = text.len();
        if len < 4 {
            return Signature([Code::of(text).0, 0, len as u64]);
        }
        // The two inner pieces overlap the outer ones as far as it takes to cover 4 to 16 bytes.
        let step = (len / 8 * 4).min(len - 4);
        let four = |at: usize| {
            u64::from(u32::from_le_bytes([text[at], text[at + 1], text[at + 2], text[at + 3]]))
        };
        let (front, back) =
            (four(0) | four(step) << 32, four(len - 4 - step) | four(len - 4) << 32);
        Signature([front, back, len as u64])
    }

    #[inline(always)]
    fn digest(self) -> u64 {
        let Signature([front, back, len]) = self;
        front.wrapping_add(back.rotate_left(23)) ^ len.rotate_right(6)
    }

    #[inline(always)]
    fn is(self, other: Signature) -> bool {
        let (Signature([a, b, c]), Signature([x, y, z])) = (self, other);
        (a ^ x) | (b ^ y) | (c ^ z) == 0
    }
}

/// A perfect hash table from short texts to words.
pub(crate) struct TextMap<S> {
    multiplier: u64,
    shift: u32,
    entries: Box<[(S, u64)]>,
    /// The word for every other text.
    otherwise: u64,
    len: usize,
}

impl<S: Sketch> TextMap<S> {
    /// `None` if the texts are too long or too many, or if two have the same digest.
    pub(crate) fn new<'t>(
        members: impl Iterator<Item = (&'t str, u64)>,
        otherwise: u64,
    ) -> Option<Self> {
        let entry = |(text, word): (&str, u64)| {
            (text.len() <= S::WHOLE_BYTES).then(|| (S::of(text.as_bytes()), word))
        };
        let members: Vec<_> = members.map(entry).collect::<Option<_>>()?;
        let (multiplier, shift) = match members.len() {
            0 => (0, 63),
            _ => Perfect::search(members.iter().map(|(sketch, _)| sketch.digest()))?.hash(),
        };
        let entries = vec![(S::NONE, otherwise); 1 << (64 - shift)].into();
        let mut map = TextMap { multiplier, shift, entries, otherwise, len: members.len() };
        members.into_iter().for_each(|entry| map.entries[map.slot(entry.0)] = entry);
        Some(map)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn slot(&self, sketch: S) -> usize {
        (sketch.digest().wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    #[inline(always)]
    pub(crate) fn get(&self, text: &str) -> u64 {
        let sketch = S::of(text.as_bytes());
        let (member, word) = self.entries[self.slot(sketch)];
        select_unpredictable(member.is(sketch), word, self.otherwise)
    }
}
