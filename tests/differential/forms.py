"""Small grammars for what the corpus can only sample: syntax, regexes, patterns and formats.

A rule is a list of alternatives, in which `«name»` stands for another rule. `«x»` is left for the
caller to fill with an operand.
"""

import re
from random import Random

import edges

# fmt: off
RULES: dict[str, list[str]] = {
    # Syntax around an operand
    "form": [
        "«x» «not»IN («x», «x»)", "(«x», «x») «not»IN ((«x», «x»))", "«x» «not»BETWEEN «x» AND «x»",
        "«x» IS «not»«truth»", "«x» IS «not»DISTINCT FROM «x»", "«x» «comparison» «x»",
        "«x» «comparison» «literal»", "«x» «operator» «x» «operator» «literal»", "«sign»«x»",
        "«x»::«type»", "«sign»«x»::«type» «comparison» «x»", "«x» «not»«like» '«wildcards»'",
        "«x» «not»«like» '«wildcards»' ESCAPE '«escape»'",
        "«x» «not»«like» «quantifier» ('«wildcards»', «x»)", "«x» «not»RLIKE r'«regex»'",
        "CASE «x» WHEN «x» THEN «x» ELSE «literal» END", "CASE WHEN «x» > «x» THEN «x» END",
        "«x» > «x» «junction» «not»«x» = «x» «junction» «x» IS NULL", "«x» /* a */ = -- b\n«x»",
        "array(«x», «x»)[«digit»]", "map(«x», «x»)[«x»]", "named_struct('a', «x»).A",
        "«quantified»(array(«x», «x»), e -> e «comparison» «x»)",
        "transform(array(«x»), (e, at) -> e «operator» at)",
        "aggregate(array(«x», «x»), «x», (sum, e) -> sum «operator» e)",
        "SUBSTRING(«x» FROM «small» FOR «small»)", "POSITION('«text»' IN «x»)",
        "TRIM(«side» '«text»' FROM «x»)", "OVERLAY(«x» PLACING '«text»' FROM «small» FOR «small»)",
    ],
    "not": ["", "NOT "],
    "truth": ["NULL", "TRUE", "FALSE", "UNKNOWN"],
    "comparison": ["=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>"],
    "operator": ["+", "-", "*", "/", "%", "DIV", "||", "&", "|", "^", "<<", ">>", ">>>"],
    "sign": ["- ", "+", "~"],
    "junction": ["AND", "OR"],
    "like": ["LIKE", "ILIKE"],
    "quantifier": ["ANY", "SOME", "ALL"],
    "quantified": ["exists", "forall", "filter"],
    "side": ["BOTH", "LEADING", "TRAILING", ""],
    "type": edges.TYPES,
    "wildcards": ["«wildcard»«wildcard»", "%«wildcard»«wildcard»%", "«wildcard»«wildcards»"],
    "wildcard": ["%", "%", "_", "a", "E", "1", "é", "!", r"\%", r"\_", r"\\", "!%"],
    "escape": ["!", "%", "a", r"\\"],

    # Literals
    "literal": [
        "«number»", "«number»«suffix»", "'«text»«text»'", "\"«text»\" '«text»'", "r'«text»'",
        "«interval»",
    ],
    "digit": list("0123459"),
    "small": edges.SMALL_INTEGERS,
    "number": ["«small»", "«small».«digit»«digit»", ".«digit»", "0«digit».", "«small»e«small»"],
    "suffix": ["Y", "S", "L", "F", "D", "BD", "bd"],
    "text": [
        "a", "e", " ", "1", "é", r"\n", r"\t", r"\\", r"\d", r"\0", r"\101", r"\u00E9", r"\%", "",
    ],
    "interval": [
        "INTERVAL «number» «unit»", "INTERVAL «small» «unit»S «small» «unit»",
        "INTERVAL «minus»'«small»' «unit»", "INTERVAL '«small» «unit» «number» «unit»s'",
        "INTERVAL «minus»'«small»-«small»' YEAR TO MONTH", "INTERVAL '«small» «small»' DAY TO HOUR",
        "INTERVAL '«small»:«small»:«number»' HOUR TO SECOND",
        "INTERVAL '«small» «digit»:«small»' DAY TO MINUTE",
    ],
    "minus": ["", "-"],
    "unit": ["YEAR", "MONTH", "WEEK", "DAY", "day", "HOUR", "MINUTE", "SECOND", "MILLISECOND"],

    # Dates and times
    "time": [
        "date_format(«x», \"«pattern»\")", "date_format(«x», \"«pattern»\")",
        "«parse»(date_format(«x», \"«kept pattern»\"), \"«kept pattern»\")",
        "«parse»(date_format(«x», \"«kept pattern»\"), \"«kept pattern»\")",
        "EXTRACT(«field» FROM «x»)", "EXTRACT(«field» FROM «x» - «x»)", "date_trunc('«unit»', «x»)",
        "«x» + «interval»", "«x» - «interval» «comparison» «x»",
        "«x» - «x» «comparison» «interval»", "timestampadd(«unit», «small», «x»)",
        "timestampdiff(«unit», «x», «x»)", "from_utc_timestamp(«x», '«zone»')",
        "to_utc_timestamp(«x», '«zone»')",
    ],
    "parse": ["to_timestamp", "to_date", "try_to_timestamp", "to_timestamp_ntz", "unix_timestamp"],
    "pattern": [
        "«letters»«gap»«letters»", "«letters»«gap»«pattern»", "yyyy-MM-dd«gap»«pattern»",
        "«letters»[«pattern»]",
    ],
    "letters": [
        "y", "yy", "yyyy", "M", "MM", "MMM", "MMMM", "LLL", "d", "dd", "D", "DDD", "E", "EEEE", "Q",
        "QQQ", "F", "G", "H", "HH", "HH:mm", "HH:mm:ss", "h:mm a", "hh", "k", "KK", "a", "m", "mm",
        "s", "ss", "S", "SSS", "SSSSSS", "X", "XXX", "xx", "Z", "ZZZZZ", "O", "VV", "z", "zzzz",
    ],
    "gap": ["", " ", " ", "-", "/", ":", ".", ", ", "'T'", "''"],
    "field": ["«unit»", "«unit»", "QUARTER", "DOW", "DOW_ISO", "DOY", "YEAROFWEEK", "mins"],
    "zone": [*edges.ZONES, "PST", "GMT+3", "+05:45", "Africa/Cairo", "America/Santiago"],

    # Java's regexes
    "match": [
        "«x» RLIKE r'«regex»'", "regexp_extract(«x», r'(«regex»)', 1)", "split(«x», r'«regex»')",
        "regexp_replace(«x», r'(«regex»)', '<$1>')", "regexp_extract_all(«x», r'«regex»', 0)",
        "regexp_count(«x», r'«regex»')", "regexp_instr(«x», r'«regex»')",
    ],
    "regex": ["«term»", "«term»«term»", "«term»«regex»", "«term»|«term»", "(?«flag»)«term»«term»"],
    "term": [
        "«atom»", "«atom»", "«atom»«repeat»", "«atom»«repeat»", "«anchor»«atom»", "«atom»«anchor»",
        "(«group»«regex»)", "(«atom»«term»)«repeat»", "(?<«look»«atom»)", r"(«atom»)\1",
    ],
    "atom": [
        "a", "e", "l", "L", "1", " ", "é", "Σ", ".", r"\.", r"\n", r"\x65", r"\Q%\E", r"\R",
        "«set»", "«set»", "[«member»«member»]", "[^«member»]", "[«member»&&[^«member»]]",
    ],
    "set": [
        r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\h", r"\p{L}", r"\p{Lu}", r"\P{Ll}",
        r"\p{Alpha}", r"\p{Punct}", r"\p{Upper}", r"\p{IsGreek}", r"\p{IsAlphabetic}",
        r"\p{javaLowerCase}",
    ],
    "member": ["a-m", "A-Z", "0-9", "e", "é", "_", ".", r"\-", "«set»", "«set»"],
    "repeat": ["*", "+", "?", "{2}", "{1,3}", "{2,}", "*?", "+?", "??", "*+", "++"],
    "anchor": ["^", "$", r"\b", r"\B", r"\A", r"\z", r"\Z", r"\G"],
    "group": ["", "?:", "?>", "?=", "?!", "?i:"],
    "look": ["=", "!"],
    "flag": ["i", "iu", "s", "m", "x", "U", "d", "iU"],

    # Number formats
    "format": [
        "to_char(«x», '«kept picture»')",
        "to_number(to_char(«x», '«kept picture»'), '«kept picture»')",
        "try_to_number(«x», '«kept picture»')", "format_number(«x», '«mask»')",
        "format_string('%«flags»«width»«precision»«conversion»', «x»)",
    ],
    "picture": ["«before»«places»«fraction»«after»"],
    "before": ["", "", "$", "S", "MI", "S$"],
    "places": ["9", "999", "000", "099", "9,999", "999G999", "99999999"],
    "fraction": ["", ".9", ".00", "D999"],
    "after": ["", "", "S", "MI", "PR"],
    "mask": [
        "«whole»«part»", "$«whole»«part»", "«whole»«part»%", "«whole»«part»E0", "«whole»;(«whole»)",
    ],
    "whole": ["#", "0", "000", "#,##0", "#,###", "##0"],
    "part": ["", ".0", ".##", ".00#"],
    "flags": ["", "", "", "-", "0", "+", ",", "(", "#", " "],
    "width": ["", "8", "12"],
    "precision": ["", "", ".0", ".3"],
    "conversion": [
        "s", "S", "d", "d", "f", "f", "e", "g", "x", "o", "b", "a", "h", "tF", "tT", "tY",
    ],
}
# fmt: on

# Each rule that makes a whole expression, and the families of operands that suit it.
STARTS = [
    ("form", list(edges.LITERALS)),
    ("form", ["integer", "decimal", "floating", "string"]),
    ("time", ["timestamp", "timestamp", "timestamp_ntz", "date"]),
    ("match", ["string"]),
    ("format", ["integer", "decimal", "floating"]),
]


def expand(rule: str, random: Random) -> str:
    """One text of the rule. `«kept name»` is the same text each time that it stands there."""
    kept: dict[str, str] = {}

    def fill(hole: re.Match[str]) -> str:
        if hole[1] == "x":
            return hole[0]
        name = hole[1].removeprefix("kept ")
        text = expand(name, random)
        return text if name == hole[1] else kept.setdefault(name, text)

    return re.sub("«(.*?)»", fill, random.choice(RULES[rule]))
