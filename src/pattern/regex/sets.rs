//! The sets of characters that Java has names for, spelled as `regex` spells them.

use std::sync::LazyLock;

use hashbrown::HashMap;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::tree::Case;

/// A fixed set of characters, for the Unicode properties that `char` has no method for.
#[derive(Debug)]
pub(crate) struct CharSet {
    ascii: u128,
    all: ClassUnicode,
}

impl CharSet {
    /// `class` is in the syntax of the `regex` crate.
    pub(crate) fn of(class: &str) -> CharSet {
        CharSet::new(spelled(class))
    }

    pub(super) fn new(all: ClassUnicode) -> CharSet {
        let members =
            all.iter().flat_map(|range| range.start()..=range.end()).take_while(char::is_ascii);
        CharSet { ascii: members.fold(0, |bits, char| bits | 1 << char as u8), all }
    }

    #[inline]
    pub(crate) fn contains(&self, char: char) -> bool {
        if char.is_ascii() {
            return self.ascii >> char as u8 & 1 != 0;
        }
        let ranges = self.all.ranges();
        let next = ranges.partition_point(|range| range.end() < char);
        ranges.get(next).is_some_and(|range| range.start() <= char)
    }
}

pub(super) fn spelled(class: &str) -> ClassUnicode {
    try_spelled(class).unwrap_or_else(ClassUnicode::empty)
}

fn try_spelled(class: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(class).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        HirKind::Literal(literal) => {
            let only = str::from_utf8(&literal.0).ok()?.chars().next()?;
            Some(range(only.into(), only.into(), Case::Exact))
        }
        _ => None,
    }
}

/// The code points from `first` to `last`, less the surrogates, which no text holds.
pub(super) fn range(first: u32, last: u32, case: Case) -> ClassUnicode {
    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    let between = |first, last| ClassUnicode::new([ClassUnicodeRange::new(first, last)]);
    if first > last {
        return ClassUnicode::empty();
    }
    let mut set = between(first, last);
    match case {
        Case::Exact => {}
        Case::Ascii => {
            let (mut letters, ascii) = (set.clone(), between('\0', '\x7F'));
            letters.intersect(&ascii);
            letters.case_fold_simple();
            letters.intersect(&ascii);
            set.union(&letters);
        }
        Case::Unicode => {
            // Java goes through upper case, which ties the Turkish letters to the plain ones.
            const LETTERS_I: [char; 4] = ['I', 'i', 'İ', 'ı'];
            // Folding visits each character, so it is given only those that have a case.
            static CASED: LazyLock<ClassUnicode> =
                LazyLock::new(|| spelled(r"[\p{Cased}\p{Changes_When_Casemapped}]"));
            let mut letters = CASED.clone();
            letters.intersect(&set);
            letters.case_fold_simple();
            set.union(&letters);
            if LETTERS_I.iter().any(|letter| (first..=last).contains(letter)) {
                LETTERS_I.iter().for_each(|&letter| set.union(&between(letter, letter)));
            }
        }
    }
    set
}

/// The set of `\d`, `\h`, `\s`, `\v` or `\w`; a capital letter gives the other characters.
pub(super) fn shorthand(letter: char, unicode: bool) -> Option<ClassUnicode> {
    let mut set = spelled(match (letter.to_ascii_lowercase(), unicode) {
        ('d', false) => "[0-9]",
        ('d', true) => r"\d",
        ('s', false) => r"[ \t-\r]",
        ('s', true) => r"\s",
        ('w', false) => "[0-9A-Za-z_]",
        ('w', true) => r"\w",
        ('h', _) => r"[\t\p{Zs}\x{180E}]",
        ('v', _) => r"[\n-\r\x85\x{2028}\x{2029}]",
        _ => return None,
    });
    if letter.is_ascii_uppercase() {
        set.negate();
    }
    Some(set)
}

/// The set of `\p{name}`. With `unicode`, the POSIX names reach beyond ASCII.
pub(super) fn property(name: &str, case: Case, unicode: bool) -> Option<ClassUnicode> {
    let blind = case != Case::Exact;
    if let Some((key, value)) = name.split_once('=') {
        return match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "blk" | "block" => block(value),
            "gc" | "general_category" => category(value, blind),
            _ => None,
        };
    }
    if let Some(name) = name.strip_prefix("In") {
        return block(name);
    }
    if let Some(name) = name.strip_prefix("Is") {
        let upper = name.to_ascii_uppercase();
        let binary = binary_property(&upper, blind).or_else(|| unicode_posix(&upper, blind));
        return binary.map(spelled).or_else(|| category(name, blind)).or_else(|| script(name));
    }
    let posix = unicode_posix(&name.to_ascii_uppercase(), blind).filter(|_| unicode);
    posix.map(spelled).or_else(|| category(name, blind))
}

const CASED: &str = r"\p{Cased}";

fn binary_property(name: &str, blind: bool) -> Option<&'static str> {
    Some(match name {
        "LOWERCASE" | "UPPERCASE" | "TITLECASE" if blind => CASED,
        "LOWERCASE" => r"\p{Lowercase}",
        "UPPERCASE" => r"\p{Uppercase}",
        "TITLECASE" => r"\p{Lt}",
        "ALPHABETIC" => r"\p{Alphabetic}",
        "ASSIGNED" => r"\P{Cn}",
        "CONTROL" => r"\p{Cc}",
        "EMOJI" => r"\p{Emoji}",
        "EMOJI_COMPONENT" => r"\p{Emoji_Component}",
        "EMOJI_MODIFIER" => r"\p{Emoji_Modifier}",
        "EMOJI_MODIFIER_BASE" => r"\p{Emoji_Modifier_Base}",
        "EMOJI_PRESENTATION" => r"\p{Emoji_Presentation}",
        "EXTENDED_PICTOGRAPHIC" => r"\p{Extended_Pictographic}",
        "HEXDIGIT" | "HEX_DIGIT" => r"[\d\p{Hex_Digit}]",
        "IDEOGRAPHIC" => r"\p{Ideographic}",
        "JOINCONTROL" | "JOIN_CONTROL" => r"\p{Join_Control}",
        "LETTER" => r"\pL",
        "NONCHARACTERCODEPOINT" | "NONCHARACTER_CODE_POINT" => r"\p{Noncharacter_Code_Point}",
        "PUNCTUATION" => r"\pP",
        "WHITESPACE" | "WHITE_SPACE" => r"\s",
        "WORD" => r"\w",
        _ => return None,
    })
}

fn unicode_posix(name: &str, blind: bool) -> Option<&'static str> {
    match name {
        "ALNUM" => Some(r"[\p{Alphabetic}\d]"),
        "ALPHA" => binary_property("ALPHABETIC", blind),
        "BLANK" => Some(r"[\t\p{Zs}]"),
        "CNTRL" => binary_property("CONTROL", blind),
        "DIGIT" => Some(r"\d"),
        "GRAPH" => Some(r"[^\pZ\p{Cc}\p{Cn}]"),
        "LOWER" => binary_property("LOWERCASE", blind),
        "PRINT" => Some(r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
        "PUNCT" => binary_property("PUNCTUATION", blind),
        "SPACE" => binary_property("WHITESPACE", blind),
        "UPPER" => binary_property("UPPERCASE", blind),
        "XDIGIT" => binary_property("HEXDIGIT", blind),
        _ => None,
    }
}

/// The names whose letter case matters: general categories, POSIX's and those of `Character`.
fn category(name: &str, blind: bool) -> Option<ClassUnicode> {
    const GENERAL: &str = "C Cc Cf Cn Co L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No \
                           P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
    const POSIX: &str =
        "ASCII Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit";
    const IGNORABLE: &str = r"\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf}";
    let is_in = |names: &str| names.split(' ').any(|known| known == name);
    try_spelled(match name {
        "Ll" | "Lt" | "Lu" if blind => r"\p{LC}",
        "Lower" | "Upper" if blind => "[A-Za-z]",
        _ if is_in(GENERAL) => return try_spelled(&format!(r"\p{{gc={name}}}")),
        _ if is_in(POSIX) => return try_spelled(&format!("[[:{}:]]", name.to_lowercase())),
        "Cs" => return Some(ClassUnicode::empty()),
        "LD" | "javaLetterOrDigit" => r"[\pL\d]",
        "L1" => r"[\x00-\xFF]",
        "all" => "(?s).",
        "javaLowerCase" | "javaUpperCase" | "javaTitleCase" | "javaAlphabetic"
        | "javaIdeographic" | "javaLetter" => binary_property(&name[4..].to_uppercase(), blind)?,
        "javaDefined" => r"\P{Cn}",
        "javaDigit" => r"\d",
        "javaISOControl" => r"\p{Cc}",
        "javaMirrored" => r"\p{Bidi_Mirrored}",
        "javaSpaceChar" => r"\pZ",
        "javaWhitespace" => r"[\t-\r\x1C-\x1F\pZ--\xA0\x{2007}\x{202F}]",
        "javaJavaIdentifierStart" => r"[\pL\p{Nl}\p{Sc}\p{Pc}]",
        "javaUnicodeIdentifierStart" => r"[\p{ID_Start}\x{2E2F}]",
        _ => {
            let others = match name {
                "javaIdentifierIgnorable" => "",
                "javaJavaIdentifierPart" => r"\pL\p{Nl}\p{Sc}\p{Pc}\d\p{Mc}\p{Mn}",
                "javaUnicodeIdentifierPart" => r"\p{ID_Continue}\x{2E2F}",
                _ => return None,
            };
            return try_spelled(&format!("[{IGNORABLE}{others}]"));
        }
    })
}

fn script(name: &str) -> Option<ClassUnicode> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    is_word.then(|| try_spelled(&format!(r"\p{{sc={name}}}")))?
}

fn block(name: &str) -> Option<ClassUnicode> {
    fn key(name: &str) -> String {
        name.replace([' ', '_', '-'], "").to_ascii_lowercase()
    }
    static BLOCKS: LazyLock<HashMap<String, (u32, u32)>> = LazyLock::new(|| {
        // A block starts at a multiple of 16.
        let starts = ('\0'..=char::MAX).step_by(16).filter_map(|first| {
            unicode_blocks::find_unicode_block(first)
                .filter(|block| block.start() == u32::from(first))
        });
        starts.map(|block| (key(block.name()), (block.start(), block.end()))).collect()
    });

    // Java also knows three blocks by their former names.
    let &(first, last) = match key(name).as_str() {
        "greek" => BLOCKS.get("greekandcoptic"),
        "cyrillicsupplementary" => BLOCKS.get("cyrillicsupplement"),
        "combiningmarksforsymbols" => BLOCKS.get("combiningdiacriticalmarksforsymbols"),
        "highsurrogates" | "lowsurrogates" | "highprivateusesurrogates" => Some(&(0xD800, 0xDFFF)),
        other => BLOCKS.get(other),
    }?;
    Some(range(first, last, Case::Exact))
}
