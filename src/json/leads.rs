//! Predicts the text between one value and the next.
//!
//! That text is a *lead*: a brace or a comma, a key, a colon and any spaces, or else the brace that
//! closes an object. Rows mostly have the same keys in the same order, so each lead remembers the
//! two that last followed it, and one vector comparison both checks the syntax and finds the field.

use std::hash::BuildHasher;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use hashbrown::{DefaultHashBuilder, HashTable};

const HEAD_BYTES: usize = 32;

/// Keys may be data, so only this many leads are remembered, and no longer ones: 1.3 MiB at most.
const MOST_LEADS: usize = 4096;
const LONGEST_LEAD: usize = 256;

/// The number of a lead that matches no text, and stands for one that was not remembered.
const UNKNOWN: u32 = 0;

/// What follows a lead.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A value that no condition reads.
    Skip,
    /// The value for this slot.
    Read(u32),
    /// The value for this slot, some of whose members are read too.
    Enter(u32),
    /// Nothing: the lead ends its object.
    Close,
}

#[derive(Clone, Copy)]
struct Lead {
    head: [u8; HEAD_BYTES],
    /// A bit for each byte of `head` that counts. Bit 32 is set if the lead is longer than that.
    mask: u64,
    role: Role,
    /// The numbers of the leads that last followed this one, the later first.
    followers: [u32; 2],
    /// The place of the whole text in `Leads::texts`.
    start: u32,
    length: u32,
    /// The number of the opener of the object that this lead is in.
    opener: u32,
}

/// A lead that was found in the text.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) number: u32,
    pub(super) length: usize,
    pub(super) role: Role,
}

/// The leads met so far. The first few match no text: after [`UNKNOWN`] come the *openers*, one for
/// the row and one for each slot, whose followers are the first leads of that object.
pub(super) struct Leads {
    leads: Vec<Lead>,
    permanent: usize,
    texts: Vec<u8>,
    /// The leads' numbers, by opener and text.
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Leads {
    pub(super) fn new(slots: usize) -> Leads {
        /// Room for the keys of most messages, so that a key that comes late allocates nothing.
        const USUAL_LEADS: usize = 256;
        let permanent = slots + 2;
        let mut leads = Vec::with_capacity(permanent + USUAL_LEADS);
        leads.resize(permanent, Lead::NONE);
        Leads {
            leads,
            permanent,
            texts: Vec::with_capacity(USUAL_LEADS * HEAD_BYTES),
            numbers: HashTable::with_capacity(USUAL_LEADS),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// The number of the opener of the object in the slot `object`, or else of the row.
    #[inline(always)]
    pub(super) fn opener(object: Option<u32>) -> u32 {
        object.map_or(1, |slot| slot + 2)
    }

    /// The lead that `text` starts with, if it has lately followed the lead `previous`.
    #[inline(always)]
    pub(super) fn predict<S: Simd>(&self, simd: S, previous: u32, text: &[u8]) -> Option<Found> {
        let head = u8x32::from_slice(simd, text.first_chunk::<HEAD_BYTES>()?);
        for number in self.leads[previous as usize].followers {
            let lead = &self.leads[number as usize];
            let differences = !head.simd_eq(u8x32::from_slice(simd, &lead.head)).to_bitmask();
            let wrong = lead.mask & differences;
            if wrong == 0 || wrong == 1 << HEAD_BYTES && text.starts_with(&self.texts[lead.text()])
            {
                return Some(Found { number, length: lead.length as usize, role: lead.role });
            }
        }
        None
    }

    /// Notes that the lead `text` followed the lead `previous` in `object`. `role` is asked only if
    /// the lead is new.
    pub(super) fn learn(
        &mut self,
        object: Option<u32>,
        previous: u32,
        text: &[u8],
        role: impl FnOnce() -> Role,
    ) -> Found {
        let has_room = !self.is_full() && text.len() <= LONGEST_LEAD;
        let Leads { leads, texts, numbers, hasher, .. } = self;
        let key = (Leads::opener(object), text);
        let hash = hasher.hash_one(key);
        let known = numbers.find(hash, |&number| leads[number as usize].key(texts) == key);
        let number = match known.copied() {
            Some(number) => number,
            None if has_room => {
                let number = leads.len() as u32;
                leads.push(Lead::new(key.0, text, texts.len(), role()));
                texts.extend_from_slice(text);
                let rehash = |&number: &u32| hasher.hash_one(leads[number as usize].key(texts));
                *numbers.insert_unique(hash, number, rehash).get()
            }
            None => return Found { number: UNKNOWN, length: text.len(), role: role() },
        };
        let followers = &mut leads[previous as usize].followers;
        if previous != UNKNOWN && followers[0] != number {
            *followers = [number, followers[0]];
        }
        Found { number, length: text.len(), role: leads[number as usize].role }
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.numbers.len() >= MOST_LEADS
    }

    /// Starts afresh. This changes the leads' numbers, so it is done only between rows.
    #[cold]
    pub(super) fn forget(&mut self) {
        self.leads.clear();
        self.leads.resize(self.permanent, Lead::NONE);
        self.texts.clear();
        self.numbers.clear();
    }

    /// The text of each lead that is remembered for `object`.
    #[cfg(feature = "files")]
    pub(super) fn texts_in(&self, object: Option<u32>) -> impl Iterator<Item = &[u8]> {
        let own = self.leads.iter().filter(move |lead| lead.opener == Leads::opener(object));
        own.map(|lead| &self.texts[lead.text()])
    }
}

impl Lead {
    /// A lead that matches nothing, as its mask has a bit that no comparison clears.
    const NONE: Lead = Lead {
        head: [0; HEAD_BYTES],
        mask: 1 << 63,
        role: Role::Skip,
        followers: [UNKNOWN; 2],
        start: 0,
        length: 0,
        opener: UNKNOWN,
    };

    fn new(opener: u32, text: &[u8], start: usize, role: Role) -> Lead {
        let (mut head, kept) = ([0; HEAD_BYTES], text.len().min(HEAD_BYTES));
        head[..kept].copy_from_slice(&text[..kept]);
        let mask = (1 << text.len().min(HEAD_BYTES + 1)) - 1;
        let (start, length) = (start as u32, text.len() as u32);
        Lead { head, mask, role, start, length, opener, ..Lead::NONE }
    }

    #[inline(always)]
    fn text(&self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }

    fn key<'t>(&self, texts: &'t [u8]) -> (u32, &'t [u8]) {
        (self.opener, &texts[self.text()])
    }
}
