//! A fixed set of strings, for `=` and IN.
//!
//! Most such strings are short codes. A string's *head* packs its length and its first seven bytes
//! into a word, so up to that length one multiplication and one comparison look it up.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Strings up to this long are equal if their heads are.
pub(crate) const HEAD_BYTES: usize = 7;

#[derive(Clone, Debug)]
pub(crate) struct TextSet {
    /// The members, sorted, and in lower case if `blind`.
    texts: Box<[Box<str>]>,
    blind: bool,
    table: SlotTable,
}

#[derive(Clone, Debug)]
enum SlotTable {
    Perfect(Perfect),
    Hashed(HashTable<u32>, DefaultHashBuilder),
}

/// A table in which no two members' heads collide.
#[derive(Clone, Debug)]
pub(crate) struct Perfect {
    multiplier: u64,
    shift: u32,
    /// A member's position; any member's, in the slots that none hashes to.
    slots: Box<[u8]>,
    heads: Box<[u64]>,
}

/// The head of a text, given its first eight bytes and whatever follows a shorter one.
#[inline(always)]
pub(crate) fn head_of_word(word: u64, len: usize) -> u64 {
    let kept = (1 << (8 * len.min(HEAD_BYTES))) - 1;
    (word & kept) | (len.min(255) as u64) << 56
}

#[inline(always)]
pub(crate) fn head(text: &[u8]) -> u64 {
    let len = text.len();
    let bytes = if (1..4).contains(&len) {
        let byte = |at: usize| u64::from(text[at]) << (8 * at);
        byte(0) | byte(len / 2) | byte(len - 1)
    } else if let Some(first) = text.first_chunk() {
        return head_of_word(u64::from_le_bytes(*first), len);
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4))
    } else {
        0
    };
    bytes | (len as u64) << 56
}

/// Puts the letters of a head of ASCII text in lower case.
#[inline(always)]
fn lower_head(head: u64) -> u64 {
    const ONES: u64 = 0x0001_0101_0101_0101;
    let from_a = head.wrapping_add(ONES * (0x80 - u64::from(b'A')));
    let past_z = head.wrapping_add(ONES * (0x7f - u64::from(b'Z')));
    head | (from_a & !past_z & (ONES * 0x80)) >> 2
}

impl TextSet {
    pub(crate) fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> TextSet {
        let mut texts: Vec<Box<str>> = texts.into_iter().map(Into::into).collect();
        texts.sort_unstable();
        texts.dedup();
        let heads = texts.iter().map(|text| head(text.as_bytes()));
        let table = Perfect::search(heads).map_or_else(|| hashed(&texts), SlotTable::Perfect);
        TextSet { texts: texts.into(), blind: false, table }
    }

    /// A set of ASCII strings, to be asked about ASCII text, that ignores letter case. `None` if it
    /// would be no faster than changing the case.
    pub(crate) fn blind<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<TextSet> {
        let lower: Vec<_> = texts.into_iter().map(str::to_ascii_lowercase).collect();
        let set = TextSet { blind: true, ..TextSet::new(lower.iter().map(String::as_str)) };
        (matches!(set.table, SlotTable::Perfect(_)) || lower.is_empty()).then_some(set)
    }

    /// The members, in order.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }

    /// The table of heads, if that is all it takes to find a text.
    #[cfg(feature = "arrow")]
    pub(crate) fn heads_alone(&self) -> Option<&Perfect> {
        match &self.table {
            SlotTable::Perfect(table)
                if !self.blind && self.iter().all(|text| text.len() <= HEAD_BYTES) =>
            {
                Some(table)
            }
            _ => None,
        }
    }

    /// Whether the set ignores the case of ASCII letters.
    #[cfg(feature = "arrow")]
    pub(crate) fn is_blind(&self) -> bool {
        self.blind
    }

    /// Where `text` is among the members.
    #[inline(always)]
    pub(crate) fn position(&self, text: &str) -> Option<usize> {
        self.position_by_head(head(text.as_bytes()), || text.as_bytes())
    }

    /// Where a text is among the members, given its head. The text is fetched only if it is long.
    #[inline(always)]
    pub(crate) fn position_by_head<'t>(
        &self,
        head: u64,
        text: impl FnOnce() -> &'t [u8],
    ) -> Option<usize> {
        let SlotTable::Perfect(table) = &self.table else { return self.position_by_hash(text()) };
        let (at, same_head) = table.probe(if self.blind { lower_head(head) } else { head });
        if head >> 56 <= HEAD_BYTES as u64 {
            return same_head.then_some(at);
        }
        (same_head && self.is_member(at, text())).then_some(at)
    }

    fn is_member(&self, at: usize, text: &[u8]) -> bool {
        let member = self.texts[at].as_bytes();
        if self.blind { member.eq_ignore_ascii_case(text) } else { member == text }
    }

    fn position_by_hash(&self, text: &[u8]) -> Option<usize> {
        let SlotTable::Hashed(table, hasher) = &self.table else { return None };
        let found =
            table.find(hasher.hash_one(text), |&at| self.texts[at as usize].as_bytes() == text);
        found.map(|&at| at as usize)
    }
}

fn hashed(texts: &[Box<str>]) -> SlotTable {
    let hasher = DefaultHashBuilder::default();
    let hash = |&at: &u32| hasher.hash_one(texts[at as usize].as_bytes());
    let mut table = HashTable::with_capacity(texts.len());
    for at in 0..texts.len() as u32 {
        table.insert_unique(hash(&at), at, hash);
    }
    SlotTable::Hashed(table, hasher)
}

impl Perfect {
    pub(super) fn search(heads: impl ExactSizeIterator<Item = u64>) -> Option<Perfect> {
        /// A slot holds a member's position in one byte, and the slots grow with the square of this.
        const MOST_MEMBERS: usize = 200;
        /// All of so many multipliers fail for fewer than one set in a thousand.
        const ATTEMPTS: u64 = 64;
        let count = heads.len();
        if count == 0 || count > MOST_MEMBERS {
            return None;
        }
        // With this many slots, at least one multiplier in eight has no collision.
        let slots = (count.pow(2) / 4).max(2 * count).next_power_of_two();
        let mut table = Perfect {
            multiplier: 0x9E37_79B9_7F4A_7C15,
            shift: 64 - slots.ilog2(),
            slots: vec![0; slots].into(),
            heads: heads.collect(),
        };
        for _ in 0..ATTEMPTS {
            for (at, &head) in table.heads.iter().enumerate() {
                table.slots[table.slot(head)] = at as u8;
            }
            if table.heads.iter().enumerate().all(|(at, &head)| table.probe(head).0 == at) {
                return Some(table);
            }
            table.multiplier = table.multiplier.wrapping_mul(0xD134_2543_DE82_EF95);
        }
        None
    }

    /// The multiplier and the shift that give a head its slot.
    pub(super) fn hash(&self) -> (u64, u32) {
        (self.multiplier, self.shift)
    }

    #[inline(always)]
    fn slot(&self, head: u64) -> usize {
        (head.wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    /// The only member that can have this head, and whether it does.
    #[inline(always)]
    pub(crate) fn probe(&self, head: u64) -> (usize, bool) {
        let at = usize::from(self.slots[self.slot(head)]);
        (at, self.heads[at] == head)
    }
}
