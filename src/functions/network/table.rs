//! A set of networks in which an address is found in about one step.

use std::net::IpAddr;

use ipnet::IpNet;

pub(super) struct Networks {
    /// Inclusive ranges of addresses, in order and apart from each other.
    v4: Vec<(u32, u32)>,
    v6: Vec<(u128, u128)>,
    /// For each value of an IPv4 address's leading bits, the number of ranges that end before it.
    /// There are about as many entries as ranges, so few ranges are left to search.
    ended: Vec<u32>,
    /// The bits of an address that follow those leading bits.
    shift: u32,
}

impl Networks {
    pub(super) fn new(networks: &[IpNet]) -> Networks {
        let (mut v4, mut v6) = (Vec::new(), Vec::new());
        for network in networks {
            match network {
                IpNet::V4(it) => v4.push((it.network().to_bits(), it.broadcast().to_bits())),
                IpNet::V6(it) => v6.push((it.network().to_bits(), it.broadcast().to_bits())),
            }
        }
        let (v4, v6) = (merged(v4), merged(v6));
        let bits = v4.len().next_power_of_two().ilog2().max(1);
        let shift = 32 - bits;
        let ended_before = |lead: u64| v4.partition_point(|it| u64::from(it.1) < lead << shift);
        let ended = (0..=1 << bits).map(|lead| ended_before(lead) as u32).collect();
        Networks { v4, v6, ended, shift }
    }

    #[inline]
    pub(super) fn contains(&self, address: IpAddr) -> bool {
        match address {
            IpAddr::V4(address) => {
                let lead = (address.to_bits() >> self.shift) as usize;
                // The range after those that end in this stretch may begin in it.
                let end = self.v4.len().min(self.ended[lead + 1] as usize + 1);
                covers(&self.v4[self.ended[lead] as usize..end], address.to_bits())
            }
            IpAddr::V6(address) => covers(&self.v6, address.to_bits()),
        }
    }
}

fn merged<T: Ord + Copy>(mut ranges: Vec<(T, T)>) -> Vec<(T, T)> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let overlaps = next.0 <= kept.1;
        if overlaps {
            kept.1 = kept.1.max(next.1);
        }
        overlaps
    });
    ranges
}

#[inline]
fn covers<T: Ord + Copy>(ranges: &[(T, T)], address: T) -> bool {
    let first_reaching = ranges.partition_point(|range| range.1 < address);
    ranges.get(first_reaching).is_some_and(|range| range.0 <= address)
}
