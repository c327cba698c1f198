//! What the functions that search a text with a regex have in common.

use crate::coerce::{Bound, Coercer};
use crate::functions::Call;
use crate::functions::prepared::Prepared;
use crate::ir::{Expr, Kernel};
use crate::pattern::Searcher;
use crate::syntax::Diagnostic;
use crate::value::{Fault, Type, Value, fault};

pub(super) fn prepare(coercer: &Coercer, regex: &Expr) -> Result<Prepared<Searcher>, Diagnostic> {
    let limits = coercer.settings.limits;
    Prepared::regex(coercer, regex, move |regex| Searcher::new(regex, &limits))
}

/// A call that is being bound, whose first two arguments are a text and a regex.
pub(super) struct RegexCall {
    arguments: Vec<Expr>,
    /// Whether only a limit on memory can make the call fail.
    pub(super) is_safe: bool,
}

impl RegexCall {
    pub(super) fn new(call: &Call<'_>) -> Result<(RegexCall, Prepared<Searcher>), Diagnostic> {
        let (text, regex) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
        let searcher = prepare(call, &regex)?;
        let is_safe = searcher.constant().is_some_and(|searcher| !searcher.can_fail());
        Ok((RegexCall { arguments: vec![text, regex], is_safe }, searcher))
    }

    /// As `new`, for a call whose third argument is the number of a group.
    pub(super) fn for_group(
        call: &Call<'_>,
    ) -> Result<(RegexCall, Prepared<Searcher>), Diagnostic> {
        let (mut search, searcher) = RegexCall::new(call)?;
        let group = call.arg_or(2, &Type::Int, 1)?;
        match (searcher.constant(), group.value()) {
            (Some(searcher), Some(Value::Int(number))) => {
                if let Err(fault) = existing_group(searcher, number) {
                    call.warn(Diagnostic::new(fault.message()).at(search.arguments[1].span()));
                    search.is_safe = false;
                }
            }
            _ => search.is_safe = false,
        }
        Ok((search.with(group), searcher))
    }

    pub(super) fn with(mut self, argument: Expr) -> RegexCall {
        self.arguments.push(argument);
        self
    }

    pub(super) fn call(self, kernel: Kernel, ty: Type) -> Bound {
        let kernel = if self.is_safe { kernel.failing_only_on_limits() } else { kernel };
        Ok(kernel.call(self.arguments, ty))
    }
}

pub(super) fn existing_group(searcher: &Searcher, group: i64) -> Result<usize, Fault> {
    let group = usize::try_from(group).ok().filter(|&group| group <= searcher.last_group());
    group.ok_or_else(|| {
        fault!("INVALID_PARAMETER_VALUE", "the regex has no such group; group 0 is the whole match")
    })
}
