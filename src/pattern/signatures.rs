//! Looking up a text among a few others, without a branch on its bytes.

use std::hint::select_unpredictable;

use super::text_set::Perfect;

/// Texts of up to this length are equal if their signatures are.
const WHOLE_BYTES: usize = 16;

/// A text's length, and 16 of its bytes from its start, middle and end.
#[derive(Clone, Copy, Debug)]
struct Signature([u64; 3]);

impl Signature {
    #[inline(always)]
    fn of(text: &[u8]) -> Signature {
        let len = text.len();
        if len < 4 {
            let byte = |at: usize| u64::from(text.get(at).copied().unwrap_or(0));
            return Signature([
                byte(0) | byte(len / 2) << 8 | byte(len.wrapping_sub(1)) << 16,
                0,
                len as u64,
            ]);
        }
        // These four overlap as much as it takes to cover any length from 4 to 16.
        let step = len / 8 * 4;
        let four =
            |at: usize| text[at..].first_chunk().map_or(0, |it| u64::from(u32::from_le_bytes(*it)));
        Signature([
            four(0) | four(step) << 32,
            four(len - 4 - step) | four(len - 4) << 32,
            len as u64,
        ])
    }

    /// All of it in one word, which two signatures seldom share.
    #[inline(always)]
    fn digest(self) -> u64 {
        let Signature([front, back, len]) = self;
        (front ^ len << 59).wrapping_add(back.rotate_left(23).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }
}

/// A perfect hash table of the signatures of some texts.
#[derive(Clone, Debug)]
pub(super) struct Signatures {
    table: Perfect,
    members: Box<[Signature]>,
}

impl Signatures {
    /// `None` if the texts are too many, or if two long ones have the same signature.
    pub(super) fn new(texts: &[Box<str>]) -> Option<Signatures> {
        let signatures = texts.iter().map(|text| Signature::of(text.as_bytes()));
        let table = Perfect::search(signatures.clone().map(Signature::digest))?;
        Some(Signatures { table, members: signatures.collect() })
    }

    /// The position of `text` among `texts`, counted from 1, or 0 if it is none of them.
    #[inline(always)]
    pub(super) fn rank(&self, text: &str, texts: &[Box<str>]) -> u32 {
        let own = Signature::of(text.as_bytes());
        let at = self.table.candidate(own.digest());
        let (Signature([a, b, c]), Signature([x, y, z])) = (own, self.members[at]);
        let is_alike = (a ^ x) | (b ^ y) | (c ^ z) == 0;
        if text.len() > WHOLE_BYTES && is_alike && *texts[at] != *text {
            return 0;
        }
        select_unpredictable(is_alike, at as u32 + 1, 0)
    }
}
