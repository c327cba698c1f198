//! Removing characters from the ends of a text.

use hashbrown::HashSet;

use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::Kernel;
use crate::value::Type;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "trim([characters, ]text)",
        aliases: &[],
        about: "The text without spaces, or these characters, at its ends. Also `TRIM(BOTH characters FROM text)`.",
        example: ("trim('  Spark ')", "Spark"),
        bind: |call| trim(call, call.len() - 1, Ends { start: true, end: true }),
    },
    Function {
        signature: "ltrim([characters, ]text)",
        aliases: &[],
        about: "The text without spaces, or these characters, at its start. Also `TRIM(LEADING characters FROM text)`.",
        example: ("ltrim('0', '00120')", "120"),
        bind: |call| trim(call, call.len() - 1, Ends { start: true, end: false }),
    },
    Function {
        signature: "rtrim([characters, ]text)",
        aliases: &[],
        about: "The text without spaces, or these characters, at its end. Also `TRIM(TRAILING characters FROM text)`.",
        example: ("rtrim('0', '00120')", "0012"),
        bind: |call| trim(call, call.len() - 1, Ends { start: false, end: true }),
    },
    Function {
        signature: "btrim(text[, characters])",
        aliases: &[],
        about: "The text without spaces, or these characters, at its ends.",
        example: ("btrim('<Spark>', '<>')", "Spark"),
        bind: |call| trim(call, 0, Ends { start: true, end: true }),
    },
];

#[derive(Clone, Copy)]
struct Ends {
    start: bool,
    end: bool,
}

fn trim(call: &Call<'_>, text_at: usize, ends: Ends) -> Bound {
    let text = call.arg_as(text_at, &Type::String)?;
    if call.len() == 1 {
        let kernel = Kernel::new::<&str, &str>(call.name, move |_, text| ends.without_spaces(text));
        return Ok(kernel.call([text], Type::String));
    }
    let kernel = Kernel::new::<(&str, &str), &str>(call.name, move |_, (text, characters)| {
        ends.without_any_of(text, characters)
    });
    Ok(kernel.call([text, call.arg_as(1 - text_at, &Type::String)?], Type::String))
}

impl Ends {
    #[inline]
    fn without_spaces(self, text: &str) -> &str {
        let is_space = |byte: &u8| *byte == b' ';
        let text =
            if self.start { &text[text.bytes().take_while(is_space).count()..] } else { text };
        let trailing = if self.end { text.bytes().rev().take_while(is_space).count() } else { 0 };
        &text[..text.len() - trailing]
    }

    fn without_any_of<'t>(self, text: &'t str, characters: &str) -> &'t str {
        /// A longer list of characters goes into a hash set, since searching it for each character
        /// would take quadratic time.
        const LONGEST_SEARCHED: usize = 256;
        if characters.len() <= LONGEST_SEARCHED {
            return self.without(text, |char| characters.chars().any(|other| other == char));
        }
        let characters: HashSet<char> = characters.chars().collect();
        self.without(text, |char| characters.contains(&char))
    }

    fn without(self, text: &str, unwanted: impl Fn(char) -> bool) -> &str {
        let text = if self.start { text.trim_start_matches(&unwanted) } else { text };
        if self.end { text.trim_end_matches(unwanted) } else { text }
    }
}
