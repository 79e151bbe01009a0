//! Functions on IP address ranges.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::call::{Call, Outcome, refuse, string, string_list};
use super::definition::{Availability, Function, define, define_text};
use crate::types::{Type, Value};

pub(super) fn functions() -> Vec<Function> {
    vec![
        define("cidrcontains", Type::Bool, "Whether an address or a range lies within a range.")
            .takes_strings(["prefix", "address_or_prefix"])
            .available(Availability::OpenTofuOnly)
            .folds(contains),
        define_text("cidrhost", "prefix", "The address of the host with a given number in a range.")
            .takes("hostnum", Type::Number)
            .folds(host),
        define_text("cidrnetmask", "prefix", "The netmask of an IPv4 range, in dotted form.").folds(
            |call| match range(call, 0)? {
                Some(range) if range.bits == 32 => string(range.address(range.mask())),
                Some(_) => Err(call.wants(0, "an IPv4 range")),
                None => call.unknown(),
            },
        ),
        define_text("cidrsubnet", "prefix", "The subnet with a given number, among those that are `newbits` longer.")
            .takes("newbits", Type::Number)
            .takes("netnum", Type::Number)
            .folds(subnet),
        define(
            "cidrsubnets",
            Type::list(Type::String),
            "Consecutive subnets of a range, each longer by its `newbits`.",
        )
        .takes("prefix", Type::String)
        .takes_many("newbits", Type::Number)
        .folds(subnets),
    ]
}

#[derive(Clone, Copy)]
struct Range {
    first: u128,
    length: u32,
    /// 32 or 128.
    bits: u32,
}

impl Range {
    /// As in Terraform, leading zeros are allowed and host bits are cleared. A lone address is a range of one.
    fn parse(text: &str) -> Option<Range> {
        let decimal = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+'));
        let (address, length) = text.split_once('/').map_or((text, None), |(address, length)| (address, Some(length)));
        let (first, bits) = if address.contains(':') {
            (address.parse::<Ipv6Addr>().ok()?.to_bits(), 128)
        } else {
            let octets: [u8; 4] = address.split('.').map(decimal).collect::<Option<Vec<u8>>>()?.try_into().ok()?;
            (u32::from_be_bytes(octets).into(), 32)
        };
        let length =
            length.map_or(Some(bits), |length| decimal(length).map(u32::from)).filter(|length| *length <= bits)?;
        let range = Range { first, length, bits };
        Some(Range { first: first & range.mask(), ..range })
    }

    /// The number of its last host.
    fn span(self) -> u128 {
        u128::MAX.checked_shr(128 - (self.bits - self.length)).unwrap_or(0)
    }

    fn mask(self) -> u128 {
        Range { length: 0, ..self }.span() - self.span()
    }

    fn last(self) -> u128 {
        self.first + self.span()
    }

    fn address(self, address: u128) -> String {
        match u32::try_from(address) {
            Ok(address) if self.bits == 32 => Ipv4Addr::from_bits(address).to_string(),
            _ => Ipv6Addr::from_bits(address).to_string(),
        }
    }

    /// Its first subnet that is longer by the argument at `position`.
    fn extended(self, call: &Call<'_>, position: usize) -> Outcome<Range> {
        let room = self.bits - self.length;
        let more = u32::try_from(call.integer(position)?).ok().filter(|more| *more <= room);
        let more = more.ok_or_else(|| call.wants(position, "no more new bits than the range has left"))?;
        Ok(Range { length: self.length + more, ..self })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.address(self.first), self.length)
    }
}

/// Nothing for the odd forms of IPv6 that Terraform reads in its own way: mapped IPv4, and groups with extra zeros.
fn range(call: &Call<'_>, position: usize) -> Outcome<Option<Range>> {
    let text = call.text(position);
    let is_odd = text.contains(':') && (text.contains('.') || text.split([':', '/']).any(|group| group.len() > 4));
    match Range::parse(text).filter(|_| text.contains('/')) {
        Some(range) if range.bits == 128 && range.first >> 48 == 0 => Ok(None),
        None if is_odd => Ok(None),
        None => Err(call.wants(position, "a range in CIDR notation, such as \"10.0.0.0/16\"")),
        range => Ok(range),
    }
}

fn contains(call: &Call<'_>) -> Outcome {
    let Some(outer) = range(call, 0)? else { return call.unknown() };
    match Range::parse(call.text(1)) {
        Some(inner) if inner.bits == outer.bits => {
            Ok(Value::bool(outer.first <= inner.first && inner.last() <= outer.last()))
        }
        // It may be an IPv4 address in the form of IPv6.
        _ if call.text(1).contains(':') && Range::parse(call.text(1)).is_none_or(|it| it.first >> 48 == 0) => {
            call.unknown()
        }
        _ => Err(call.wants(1, "an address or a range of the same IP version")),
    }
}

/// Nothing if it is too large to fold.
fn whole(call: &Call<'_>, position: usize) -> Outcome<Option<i64>> {
    let number = call[position].as_number().filter(|number| number.is_integer());
    Ok(number.ok_or_else(|| call.wants(position, "a whole number"))?.as_i64())
}

fn host(call: &Call<'_>) -> Outcome {
    let (Some(range), Some(number)) = (range(call, 0)?, whole(call, 1)?) else { return call.unknown() };
    // A negative number counts from the end.
    let distance = u128::from(number.unsigned_abs()) - u128::from(number < 0);
    if distance > range.span() {
        return Err(call.wants(1, "the number of a host that the range has"));
    }
    string(range.address(if number < 0 { range.last() - distance } else { range.first + distance }))
}

fn subnet(call: &Call<'_>) -> Outcome {
    let (Some(range), Some(0..), Some(number @ 0..)) = (range(call, 0)?, whole(call, 1)?, whole(call, 2)?) else {
        return call.unknown();
    };
    let subnet = range.extended(call, 1)?;
    let offset = (number as u128).checked_mul(subnet.span() + 1).filter(|offset| *offset <= range.span());
    let offset = offset.ok_or_else(|| call.wants(2, "a subnet number that fits in the new bits"))?;
    string(Range { first: range.first + offset, ..subnet }.to_string())
}

fn subnets(call: &Call<'_>) -> Outcome {
    let Some(range) = range(call, 0)? else { return call.unknown() };
    let (mut subnets, mut free) = (Vec::new(), Some(range.first));
    for position in 1..call.arguments.len() {
        if call.integer(position)? < 1 {
            return Err(call.wants(position, "at least one new bit"));
        }
        let subnet = range.extended(call, position)?;
        let first = free
            .and_then(|free| free.checked_next_multiple_of(subnet.span() + 1))
            .filter(|first| *first <= range.last());
        let Some(first) = first else {
            // At the ends of the address space Terraform wraps around instead of failing.
            return if range.length == 0 {
                call.unknown()
            } else {
                Err(refuse(position, "has no room left in the range for this subnet"))
            };
        };
        let subnet = Range { first, ..subnet };
        free = subnet.last().checked_add(1);
        subnets.push(subnet.to_string());
    }
    Ok(string_list(subnets))
}
