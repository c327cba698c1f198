//! IP addresses and networks from text. An IPv4 address inside IPv6, as in `::ffff:10.1.2.3`, is that
//! IPv4 address, since servers that listen on both kinds log it so.

use std::hint::select_unpredictable;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

/// The bits that come before an IPv4 address inside IPv6.
const MAPPED_PREFIX: u8 = 96;

#[inline]
pub(super) fn parse_address(text: &str) -> Option<IpAddr> {
    dotted_quad(text.as_bytes()).map(IpAddr::V4).or_else(|| parse_unusual(text))
}

#[inline(never)]
fn parse_unusual(text: &str) -> Option<IpAddr> {
    let text = text.trim();
    // The `%eth0` of a link-local address names an interface.
    let zoned = text.split_once('%').filter(|(address, _)| address.contains(':'));
    Some(zoned.map_or(text, |(address, _)| address).parse::<IpAddr>().ok()?.to_canonical())
}

/// The common case, for which the standard library's general parser would take most of a row's time.
/// Like that parser, this refuses a leading zero, which some programs read as octal.
#[inline(always)]
fn dotted_quad(text: &[u8]) -> Option<Ipv4Addr> {
    let digit = |at: usize| text.get(at).map_or(u32::MAX, |byte| byte.wrapping_sub(b'0').into());
    let (mut bits, mut at) = (0, 0);
    for is_last in [false, false, false, true] {
        let (a, b, c) = (digit(at), digit(at + 1), digit(at + 2));
        // The length of a part is hard to predict, so it is computed without branches.
        let (has_two, has_three) = (b < 10, (b < 10) & (c < 10));
        let two = a.wrapping_mul(10).wrapping_add(b);
        let part = select_unpredictable(has_two, two, a);
        let part = select_unpredictable(has_three, two.wrapping_mul(10).wrapping_add(c), part);
        at += 1 + usize::from(has_two) + usize::from(has_three);
        let ends = if is_last { at == text.len() } else { text.get(at) == Some(&b'.') };
        if !((a < 10) & (part < 256) & ((a != 0) | !has_two) & ends) {
            return None;
        }
        bits = bits << 8 | part;
        at += 1;
    }
    Some(Ipv4Addr::from_bits(bits))
}

/// An address, or a CIDR range, whose bits past the prefix do not count.
pub(super) fn parse_network(text: &str) -> Option<IpNet> {
    let Some((written, prefix)) = text.trim().split_once('/') else {
        return parse_address(text).map(IpNet::from);
    };
    let (address, prefix) = (parse_address(written)?, prefix.parse::<u8>().ok()?);
    let is_mapped = address.is_ipv4() && written.contains(':');
    IpNet::new(address, if is_mapped { prefix.checked_sub(MAPPED_PREFIX)? } else { prefix }).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fast_parser_agrees_with_the_standard_one() {
        let parts = ["0", "7", "10", "01", "99", "255", "256", "007", "1000", "", "x", "1x", "1.2"];
        for (at, part) in (0..4).flat_map(|at| parts.map(|part| (at, part))) {
            let mut address = ["1", "22", "133", "4"];
            address[at] = part;
            let text = address.join(".");
            assert_eq!(super::dotted_quad(text.as_bytes()), text.parse().ok(), "{text}");
        }
    }
}
