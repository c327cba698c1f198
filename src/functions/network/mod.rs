//! `ip_in`, which Spark does not have.
//!
//! A few networks become ranges of one parsed key, which all streams share and the index can use.
//! Many become one [`Networks`] table, which is built once for each list.

mod address;
mod table;

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use self::address::{parse_address, parse_network};
use self::table::Networks;
use super::{Call, Function};
use crate::coerce::{Bound, SHORT_LIST, bad_item, in_empty_list};
use crate::ir::{Domain, Expr, Kernel, Ranges, Test};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Type, Value, fault};

pub(super) const FUNCTIONS: &[Function] = &[Function {
    signature: "ip_in(address, network[, ...])",
    aliases: &[],
    about: "Whether an IPv4 or IPv6 address is in one of the networks: addresses, CIDR ranges, or lists or arrays of them. Not in Spark.",
    example: ("ip_in('10.1.2.3', '10.0.0.0/8', '2001:db8::/32')", "true"),
    bind: ip_in,
}];

const NOT_A_NETWORK: &str = "is neither an IP address nor a CIDR range";

/// The key of an IPv6 address keeps this many of its leading bits.
const KEY_BITS: u8 = 63;

fn ip_in(call: &Call<'_>) -> Bound {
    let address = call.arg_as(0, &Type::String)?;
    let (mut written, mut terms) = (Vec::new(), Vec::new());
    for index in 1..call.len() {
        if let Some(list) = call.list(index) {
            let lookup = call.once_for_list(list, "networks", || {
                let parse = |(position, item)| {
                    parse_network(item).ok_or_else(|| bad_item(list, position, NOT_A_NETWORK))
                };
                Ok(Lookup::new(list.iter().enumerate().map(parse).collect::<Result<_, _>>()?))
            })?;
            terms.push(lookup.apply(call, &address));
            continue;
        }
        let is_array = matches!(call.arg(index)?.ty(), Type::Array(_));
        let networks = match call.arg(index)? {
            any if *any.ty() == Type::Any => any,
            _ if is_array => call.arg_as(index, &Type::array(Type::String))?,
            _ => call.arg_as(index, &Type::String)?,
        };
        match networks.text() {
            Some(text) => written.push(parse_network(text).ok_or_else(|| {
                let error = Diagnostic::new(format!("{} {NOT_A_NETWORK}", Value::Text(text)));
                error.at(networks.span()).help("give each network as an argument, or all as a list")
            })?),
            None => terms.push(in_computed(call, address.clone(), networks)),
        }
    }
    let written = (!written.is_empty()).then(|| Lookup::new(written).apply(call, &address));
    Ok(Expr::or(written.into_iter().chain(terms)))
}

/// Networks that are known at compile time, in the form that suits their number.
#[derive(Clone)]
enum Lookup {
    Empty,
    /// The keys that are in a network; and if some networks are finer than keys, the keys that may
    /// be, with the table that decides.
    Keys(Arc<Test>, Option<(Arc<Test>, Arc<Networks>)>),
    Table(Arc<Networks>),
}

impl Lookup {
    fn new(networks: Vec<IpNet>) -> Lookup {
        if networks.is_empty() {
            return Lookup::Empty;
        } else if networks.len() > SHORT_LIST {
            return Lookup::Table(Arc::new(Networks::new(&networks)));
        }
        let keys = |networks: &[IpNet]| {
            let range = |it: &IpNet| (key(it.network()).into(), key(it.broadcast()).into());
            Arc::new(Test::Ranges(Ranges::new(Domain::Typed, networks.iter().map(range).collect())))
        };
        let (fine, coarse): (Vec<_>, Vec<_>) =
            networks.into_iter().partition(|network| network.prefix_len() > KEY_BITS);
        let fine = (!fine.is_empty()).then(|| (keys(&fine), Arc::new(Networks::new(&fine))));
        Lookup::Keys(keys(&coarse), fine)
    }

    fn apply(self, call: &Call<'_>, address: &Expr) -> Expr {
        let in_table = |table: Arc<Networks>| {
            let kernel = Kernel::fallible::<&str, bool>("ip_in", move |_, text| {
                Ok(table.contains(read_address(text)?))
            });
            kernel.null_on_fault(call.is_legacy()).call([address.clone()], Type::Boolean)
        };
        let shared_key = || {
            call.once_for("ip_key", address, || {
                let kernel =
                    Kernel::fallible::<&str, i64>("ip_key", |_, text| read_address(text).map(key));
                kernel.null_on_fault(call.is_legacy()).call([address.clone()], Type::BigInt)
            })
        };
        match self {
            Lookup::Empty => in_empty_list(shared_key()),
            Lookup::Table(table) => in_table(table),
            Lookup::Keys(inside, None) => shared_key().test(inside),
            Lookup::Keys(inside, Some((near, table))) => {
                let in_fine = Expr::and([shared_key().test(near), in_table(table)]);
                Expr::or([shared_key().test(inside), in_fine])
            }
        }
    }
}

/// An IPv4 address itself, and for IPv6 a negative number that rises with its leading bits.
#[inline]
fn key(address: IpAddr) -> i64 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => i64::MIN + (address.to_bits() >> (128 - KEY_BITS)) as i64,
    }
}

#[inline]
fn read_address(text: &str) -> Result<IpAddr, Fault> {
    parse_address(text).ok_or_else(|| fault!("INVALID_IP_ADDRESS", "the text is not an IP address"))
}

/// The test against a network, or an array of them, that comes from the row. As in IN, a NULL among
/// them leaves the answer open.
fn in_computed(call: &Call<'_>, address: Expr, networks: Expr) -> Expr {
    let kernel = Kernel::fallible::<(&str, Value), Option<bool>>("ip_in", |_, (text, networks)| {
        let (address, mut answer) = (read_address(text)?, Some(false));
        let networks: &[Value<'_>] = match &networks {
            Value::Array(items) => items,
            one => std::slice::from_ref(one),
        };
        for network in networks {
            let network = match network {
                Value::Null => {
                    answer = None;
                    continue;
                }
                Value::Text(text) => parse_network(text),
                _ => None,
            };
            let invalid = || fault!("INVALID_IP_ADDRESS", "the network {NOT_A_NETWORK}");
            if network.ok_or_else(invalid)?.contains(&address) {
                return Ok(Some(true));
            }
        }
        Ok(answer)
    });
    kernel.null_on_fault(call.is_legacy()).call([address, networks], Type::Boolean)
}
