//! The parts of a URL, as `java.net.URI` reads them.
//!
//! That follows RFC 2396 and changes nothing, where the `url` crate follows browsers, and repairs
//! and normalises.

use std::net::Ipv6Addr;

#[derive(Default)]
pub(super) struct Uri<'a> {
    pub(super) scheme: Option<&'a str>,
    pub(super) authority: Option<&'a str>,
    pub(super) user_info: Option<&'a str>,
    pub(super) host: Option<&'a str>,
    pub(super) path: Option<&'a str>,
    pub(super) query: Option<&'a str>,
    /// The path and the query.
    pub(super) file: Option<&'a str>,
    pub(super) fragment: Option<&'a str>,
}

// What a part may hold besides letters, digits, marks and escapes.
const IN_USER_INFO: &[u8] = b";:&=+$,";
const IN_AUTHORITY: &[u8] = b";:&=+$,@";
const IN_PATH: &[u8] = b";:&=+$,@/";
const ANYWHERE_ELSE: &[u8] = b";:&=+$,@/?[]";

impl<'a> Uri<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Uri<'a>> {
        let mut uri = Uri::default();
        let mut rest;
        (rest, uri.fragment) = split_off(text, '#')?;
        if let Some(at) = rest.find([':', '/', '?']).filter(|&at| rest[at..].starts_with(':')) {
            uri.scheme = Some(Some(&rest[..at]).filter(|scheme| is_scheme(scheme))?);
            rest = &rest[at + 1..];
            if !rest.starts_with('/') {
                return (!rest.is_empty() && is_made_of(rest, ANYWHERE_ELSE)).then_some(uri);
            }
        }
        if let Some(after) = rest.strip_prefix("//") {
            let authority;
            (authority, rest) = after.split_at(after.find(['/', '?']).unwrap_or(after.len()));
            if !authority.is_empty() {
                uri.authority = Some(authority);
                match server(authority) {
                    Some((user_info, host)) => (uri.user_info, uri.host) = (user_info, Some(host)),
                    None if is_made_of(authority, IN_AUTHORITY) => {}
                    None => return None,
                }
            } else if rest.is_empty() && uri.fragment.is_none() {
                return None;
            }
        }
        let (path, query) = split_off(rest, '?')?;
        is_made_of(path, IN_PATH).then_some(Uri {
            path: Some(path),
            query,
            file: Some(rest),
            ..uri
        })
    }
}

/// Splits `text` at the first `mark`, or gives `None` if what follows the mark is not valid.
fn split_off(text: &str, mark: char) -> Option<(&str, Option<&str>)> {
    match text.split_once(mark) {
        Some((before, after)) => is_made_of(after, ANYWHERE_ELSE).then_some((before, Some(after))),
        None => Some((text, None)),
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|char: char| char.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

fn is_made_of(text: &str, allowed: &[u8]) -> bool {
    text.char_indices().all(|(at, char)| match char {
        'a'..='z'
        | 'A'..='Z'
        | '0'..='9'
        | '-'
        | '_'
        | '.'
        | '!'
        | '~'
        | '*'
        | '\''
        | '('
        | ')' => true,
        '%' => text
            .as_bytes()
            .get(at + 1..at + 3)
            .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        '\0'..='\x7F' => allowed.contains(&(char as u8)),
        _ => !char.is_control() && !char.is_whitespace(),
    })
}

/// The user and the host, if an authority has the form `[user@]host[:port]`.
fn server(authority: &str) -> Option<(Option<&str>, &str)> {
    let (user_info, rest) =
        authority.split_once('@').map_or((None, authority), |(user, rest)| (Some(user), rest));
    let end = if rest.starts_with('[') {
        rest.find(']')? + 1
    } else {
        rest.find(':').unwrap_or(rest.len())
    };
    let (host, port) = rest.split_at(end);
    let is_port = |port: &str| port.is_empty() || is_number(port, i32::MAX.unsigned_abs());
    let valid = user_info.is_none_or(|user| is_made_of(user, IN_USER_INFO))
        && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port))
        && (is_host_name(host) || is_ipv4(host) || is_ipv6(host));
    valid.then_some((user_info, host))
}

fn is_number(text: &str, most: u32) -> bool {
    !text.starts_with('+') && text.parse().is_ok_and(|number: u32| number <= most)
}

fn is_ipv4(host: &str) -> bool {
    host.split('.').count() == 4 && host.split('.').all(|part| is_number(part, 255))
}

fn is_ipv6(host: &str) -> bool {
    let Some(inside) = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) else {
        return false;
    };
    let (address, scope) = inside.split_once('%').unwrap_or((inside, "0"));
    let is_scope = scope.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    address.parse::<Ipv6Addr>().is_ok() && is_scope && !scope.is_empty()
}

fn is_host_name(host: &str) -> bool {
    let host = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        !(label.is_empty() || label.starts_with('-') || label.ends_with('-'))
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    host.split('.').all(is_label)
        && host.rsplit_once('.').is_none_or(|(_, last)| last.starts_with(char::is_alphabetic))
}
