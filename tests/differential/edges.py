"""Values at which engines tend to disagree, as table cells and as SQL literals."""

from typing import Any

# fmt: off
TEXTS = [
    "", " ", "a", "A", "abc", "ABC", " padded ", "a b  c", "a,b,,c", "x'y", 'x"y', "a\\b",
    "a\nb", "\tq\r\n", "%", "_", "a%", ".", "a.b", "$1", "(", "é", "É", "ß", "İ", "ΟΔΟΣ", "ǆ",
    "日本語", "👍🏽", "e\u0301", "\u00a0x", "0", "1", "-1", "+7", "007", " 12 ", "1.5", "-0.0",
    ".5", "1.", "1e3", "1E-3", "12d", "0x1F", "1,000", "127", "128", "2147483648",
    "9223372036854775808", "0.005", "99999999.995", "NaN", "inf", "-Infinity", "true", "F",
    "yes", "null", "2020-02-29", "2021-02-29", "2020-1-5", "2020", "1969-12-31 23:59:59.5",
    "2021-03-14 02:30:00", "2020-01-05T10:00:00+05:30", "9999-12-31 23:59:59", "1 02:03:04",
    "1-2", "[1,2]", '{"a":1}', "UTC", "Europe/Paris",
]

DOUBLES: list[Any] = [
    0.0, "-0.0", 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 1.005, 2.675, 0.001, 0.0001,
    9999999.0, 1e7, 127.5, -128.5, 2147483647.5, 1e15, 123456.789, 9.223372036854776e18, 1e23,
    1e-45, 3.4028235e38, "NaN", "Infinity", "-Infinity",
]

DATES = [
    "0001-01-01", "1582-10-10", "1899-12-31", "1900-02-28", "1969-12-31", "1970-01-01",
    "2000-02-29", "2019-12-30", "2020-02-29", "2020-12-31", "2021-01-03", "2021-01-31",
    "2021-03-14", "2021-03-28", "2021-11-07", "2024-04-30", "2038-01-19", "9999-12-31",
]

TIMES = [
    "00:00:00", "00:00:00.000001", "01:30:00", "02:30:00", "06:30:00", "11:59:59.5", "12:00:00",
    "13:07:09.123", "23:59:59.999999",
]

MOMENTS = [f"{day} {time}" for day, time in zip(DATES, TIMES * 2, strict=True)]

SMALL_INTEGERS = [str(n) for n in (0, 1, -1, 2, -2, 3, -3, 5, 7, 10, 12, -13, 31, 64, 100)]

LITERALS = {
    "integer": [
        *SMALL_INTEGERS, "1Y", "127Y", "-128Y", "2S", "32767S", "0L", "3L", "2147483647",
        "-2147483648", "2147483648", "9223372036854775807", "-9223372036854775808", "(1 + 2)",
        "int(NULL)",
    ],
    "decimal": [
        "0.0", "0.5", "-0.5", "1.0", "1.50", "2.5", "-2.345", "0.001", "0.00000001", "99.995",
        "100BD", "12345678901234567890", "0.123456789012345678901234567890",
        "99999999999999999999999999999999999999", "cast(1.5 AS decimal(38,18))",
        "cast(NULL AS decimal(5,2))",
    ],
    "floating": [
        "0D", "-0.0D", "1D", "0.1D", "-2.5D", "1.005D", "1e7", "1e-4", "1e19", "1e308", "0.1F",
        "2.5F", "16777216F", "double('NaN')", "double('-inf')", "float('inf')", "double(NULL)",
    ],
    "boolean": ["true", "false", "boolean(NULL)"],
    "binary": ["X''", "X'00'", "X'616263'", "X'C3A9'"],
    "date": [f"DATE '{day}'" for day in DATES],
    "timestamp": [f"TIMESTAMP '{moment}'" for moment in MOMENTS[2:]],
    "timestamp_ntz": [f"TIMESTAMP_NTZ '{moment}'" for moment in MOMENTS[4:]],
    "interval": [
        "INTERVAL 1 DAY", "INTERVAL -36 HOURS", "INTERVAL 1.5 SECONDS",
        "INTERVAL '1 02:03:04' DAY TO SECOND", "INTERVAL 1 MONTH", "INTERVAL -1 YEAR",
        "INTERVAL '1-2' YEAR TO MONTH", "make_interval(0, 1, 0, 2, 3)",
    ],
    "array": [
        "array()", "array(1, 2, 2)", "array(1L, NULL)", "array('a', '', NULL)", "array(1.5, 2)",
        "array(0D, double('NaN'))", "array(array(1), array())",
    ],
    "map": ["map()", "map('a', 1, 'b', NULL)", "map(1, 'x')"],
    "struct": ["struct(1, 'a')", "named_struct('a', 1L, 'b', NULL)"],
}

TYPES = [
    "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal(3,0)",
    "decimal(5,2)", "decimal(20,10)", "decimal(38,0)", "decimal(38,37)", "string", "binary",
    "date", "timestamp", "timestamp_ntz", "interval year", "interval year to month",
    "interval day", "interval hour to second", "array<string>", "array<double>",
    "array<tinyint>", "map<string,string>",
]

ZONES = ["America/New_York", "Europe/Berlin", "Asia/Kolkata", "-08:00", "Australia/Lord_Howe"]
# fmt: on


def quote(text: str) -> str:
    """The text as a SQL string literal."""
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
    return f"'{text.translate(str.maketrans(escapes))}'"


LITERALS["string"] = [quote(text) for text in TEXTS]
