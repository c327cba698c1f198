//! Sets of places in the text of a block, as the non-zero words of a bitmap.

/// The markers among 64 bytes of text.
#[derive(Clone, Copy, Default)]
pub(super) struct Chunk {
    /// The chunk starts at byte `64 * at`.
    pub(super) at: usize,
    pub(super) bits: u64,
}

/// Chunks in ascending order, none of them empty.
pub(super) type Markers = Vec<Chunk>;

/// Changes each chunk's bits, and drops the chunks that are left empty. Which those are cannot be
/// predicted, so this does not branch on it.
#[inline(always)]
pub(super) fn update(markers: &mut Markers, mut new_bits: impl FnMut(Chunk) -> u64) {
    let (chunks, mut kept) = (markers.as_mut_slice(), 0);
    for next in 0..chunks.len() {
        let chunk = chunks[next];
        let bits = new_bits(chunk);
        chunks[kept] = Chunk { at: chunk.at, bits };
        kept += usize::from(bits != 0);
    }
    markers.truncate(kept);
}

/// Moves every marker on by `distance`, which is from 1 to 63.
#[inline(always)]
pub(super) fn advanced(markers: &[Chunk], distance: usize) -> Markers {
    debug_assert!((1..64).contains(&distance));
    let mut moved = vec![Chunk::default(); 2 * markers.len() + 1];
    let (mut kept, mut spilt) = (0, Chunk::default());
    for &Chunk { at, bits } in markers {
        let joins = spilt.at == at;
        moved[kept] = spilt;
        kept += usize::from(!joins & (spilt.bits != 0));
        let own = bits << distance | (spilt.bits * u64::from(joins));
        moved[kept] = Chunk { at, bits: own };
        kept += usize::from(own != 0);
        spilt = Chunk { at: at + 1, bits: bits >> (64 - distance) };
    }
    moved[kept] = spilt;
    moved.truncate(kept + usize::from(spilt.bits != 0));
    moved
}

pub(super) fn union(left: Markers, right: Markers) -> Markers {
    if left.is_empty() || right.is_empty() {
        return if left.is_empty() { right } else { left };
    }
    let mut both = Vec::with_capacity(left.len() + right.len());
    let (mut i, mut j) = (0, 0);
    while let (Some(a), Some(b)) = (left.get(i), right.get(j)) {
        let (takes_a, takes_b) = (a.at <= b.at, b.at <= a.at);
        let bits = (a.bits * u64::from(takes_a)) | (b.bits * u64::from(takes_b));
        both.push(Chunk { at: a.at.min(b.at), bits });
        (i, j) = (i + usize::from(takes_a), j + usize::from(takes_b));
    }
    both.extend_from_slice(&left[i..]);
    both.extend_from_slice(&right[j..]);
    both
}

/// The markers that are the bits of a bitmap.
pub(super) fn sparse(words: &[u64]) -> Markers {
    let (mut markers, mut kept) = (vec![Chunk::default(); words.len()], 0);
    for (at, &bits) in words.iter().enumerate() {
        markers[kept] = Chunk { at, bits };
        kept += usize::from(bits != 0);
    }
    markers.truncate(kept);
    markers
}

/// The markers as a bitmap of `words` words.
pub(super) fn bitmap(markers: &[Chunk], words: usize) -> Vec<u64> {
    let mut bitmap = vec![0; words];
    markers.iter().for_each(|chunk| bitmap[chunk.at] = chunk.bits);
    bitmap
}
