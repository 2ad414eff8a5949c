"""Calls that have kernels, and tables of ordinary and of edge values for their arguments."""

import itertools
import math
from datetime import datetime, timedelta

from page_encodings import FIXED, INT64
from parquet_schema import column, decimal

NUMBER_FIELDS = [
    *(column(name, "double") for name in "fg"),
    column("r", "float"),
    column("s", "int16"),
    *(column(name, "int32") for name in "ij"),
    column("b", "int64"),
    decimal("d", INT64, 12, 2),
    decimal("e", INT64, 18, 6),
    decimal("w", FIXED, 38, 10, 16),
    decimal("n", INT64, 12, 3),
]
NUMBER_COLUMNS = """f float8, g float8, r real, s smallint, i int, j int, b bigint,
    d numeric(12,2), e numeric(18,6), w numeric(38,10), n numeric"""

NUMBER_CALLS = [
    *(
        f"{name}({x})"
        for name in ("floor", "ceil", "round", "trunc", "abs", "sign")
        for x in "fdwn"
    ),
    *(f"{name}({x}, {n})" for name in ("round", "trunc") for x in "dwn" for n in (-3, 1, 2, 5)),
    *(f"abs({x})" for x in "rsib"),
    *(f"{name}(abs(f))" for name in ("sqrt", "ln", "log")),
    *(
        "ceiling(f)",
        "ceiling(d)",
        "sqrt(f)",
        "ln(f)",
        "exp(f / 1e4)",
        "power(abs(f), 1.5)",
        "f ^ s",
    ),
    *("i % j", "mod(b, 7)", "mod(s, s)", "d % e", "mod(n, 0.7)", "w % d", "b % 2.5"),
    *("i & j", "b | 5", "s # s", "i >> 3", "b >> (j & 127)"),
    *("d / e", "e / d", "d / 50.0", "n / 3", "w / d", "d / w", "b / 1024.0 / 1024", "1 / d"),
    *("100.0 * i / nullif(j, 0)", "d / 1e9", "d / -7", "(d / e) / (e / 3)", "d / e * 2 + 1"),
    *(
        f"{name}({x})"
        for name in ("floor", "ceil", "round", "trunc")
        for x in ("d / 50.0", "d / e")
    ),
    *(
        "round(d / e, 2)",
        "round(n / 3, -1)",
        "floor(w / 7)",
        "floor(b / -3.0)",
        "trunc(e / 0.003, 4)",
    ),
    *("floor(d / 0.01)", "div(d, e)", "div(w, 3)", "floor(n / 50.0) * 50.0"),
    *(
        "width_bucket(f, 0, 1000, 10)",
        "width_bucket(f, g, 100, s)",
        "width_bucket(i, 500, -500, 7)",
    ),
    *("width_bucket(d, 0, 1000, 7)", "width_bucket(e, d, n, s)", "width_bucket(w, 10, -10.5, 3)"),
    *(
        f"{name}({x})"
        for name in ("greatest", "least")
        for x in ("f, g", "i, j, 0", "d, e", "n, 1")
    ),
    *("greatest(d, NULL, w)", "nullif(f, g)", "nullif(d, e)", "nullif(i, 0)", "nullif(b, j)"),
    *("f::numeric", "r::numeric", "round(f::numeric, 2)", "f::numeric(10,3)", "(f / 3)::numeric"),
    *("w::float8", "(d / e)::float8", "d::int", "w::bigint", "(d / e)::numeric(12,4)", "f::int"),
    *("i::text", "b::text", "d::text", "w::text", "n::text", "(d / e)::text", "(i > j)::text"),
    *("b::text::int", "b::text::bigint", "w::text::numeric", "e::text::float8", "w::text::float8"),
    *("(i, j) > (0, 5)", "(d, f, b) <= (e, g, 3)", "(i, d) < (j, NULL)"),
]

TIME_FIELDS = [
    *(column(name, "timestamp_us") for name in "tu"),
    column("z", "utc_us"),
    column("d", "date"),
    column("n", "int32"),
    column("f", "double"),
]
TIME_COLUMNS = "t timestamp, u timestamp, z timestamptz, d date, n int, f float8"

UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
FIELDS = [*UNITS, *["dow", "isodow", "doy", "isoyear", "epoch", "milliseconds", "microseconds"]]
ZONES = [
    *(f"'{name}'" for name in ("Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe")),
    *("'UTC'", "'est'", "'CEST'", "'+05:30'", "'Pacific/Apia'", "'FOO-100BAR,M3.2.0,M11.1.0'"),
    "interval '-03:30'",
]
SPANS = ["1 day", "90 minutes", "1 month", "-1 year 2 days -3 hours", "0", "13 months 1 day"]
FORMATS = [
    *(
        "YYYY-MM-DD",
        "yyyy-mm",
        "YYYYMMDD HH24:MI:SS.US",
        'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"',
        "IYYY-IW-ID",
    ),
    *(
        "Mon DD, YY",
        "Month Day",
        "FMMonth FMDD FMday",
        "MONTH mon DY Dy dy",
        'YYYY "Q"Q',
        "DDD D WW",
    ),
    *("HH12:MI AM", "HH pm", "FMHH24 FMMI FMSS FMMS FMYYYY FMYY FMDDD FMIW FMHH12", "DD.MM.YYYY é"),
]

TIME_CALLS = [
    *(f"date_trunc('{unit}', {x})" for unit in (*UNITS, "Hours", "mon") for x in "tz"),
    *(f"extract({field} FROM {x})" for field in FIELDS for x in "tz"),
    *(f"extract({field} FROM d)" for field in ("day", "week", "year", "isoyear", "dow", "epoch")),
    *(f"date_part('{field}', {x})" for field in ("epoch", "hour", "isoyear") for x in "tzd"),
    *(f"{x} AT TIME ZONE {zone}" for zone in ZONES for x in "tz"),
    *(
        f"date_trunc('{unit}', z, {zone})"
        for unit in ("hour", "day", "month")
        for zone in ZONES[:5]
    ),
    "(t AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York')::date",
    *(f"{x} {sign} interval '{span}'" for span in SPANS for sign in "+-" for x in "tz"),
    *(f"{x} + n * interval '1 {unit}'" for unit in ("day", "month", "second") for x in "tzd"),
    *("t + f * interval '1 ms'", "z - interval '1 day 1 hour' * n", "t + (u - t)", "z - (t - u)"),
    *("t + (n * interval '1 day' + interval '1 month')", "z + -(n * interval '1 week')"),
    "date_trunc('day', t) + (-extract(dow FROM t)) * interval '1 day'",
    *(f"extract({field} FROM t - u)" for field in ("epoch", "day", "hour", "minute")),
    *("date_part('epoch', t - u)", "date_part('day', z - t)", "t - u > interval '1 month 1 hour'"),
    *(f"date_bin('{span}', {x}, '2001-01-01')" for span in ("15 min", "7 days") for x in "tz"),
    "date_bin('1 hour', t, '2024-06-01 00:00:00.5')",
    *(
        "to_timestamp(f)",
        "to_timestamp(n)",
        "to_timestamp(floor(extract(epoch FROM z) / 300) * 300)",
    ),
    *("floor(extract(epoch FROM t) / 3600) * 3600", "(extract(epoch FROM z) * 1000)::bigint"),
    *("floor(extract(epoch FROM t) * 1000 / 60000)", "extract(epoch FROM t) / 60"),
    *("trunc(extract(month FROM t))::int", "t::time", "z::time", "z::date", "d::timestamptz"),
    *("make_date(2000 + n % 30, 1 + abs(n % 12), 1 + abs(n % 29))", "greatest(t, u)"),
    *(f"to_char({x}, '{pattern}')" for pattern in FORMATS for x in "tz"),
    *(
        "to_char(d, 'YYYY-MM')",
        "d::text",
        "d::text::date",
        "d::text::timestamptz",
        "(t, n) > (u, 0)",
    ),
    *(f"to_char(t, '{FORMATS[3]}')::{kind}" for kind in ("date", "timestamp", "timestamptz")),
    "to_char(t, 'YYYY-MM-DD HH24:MI:SS')::timestamptz",
    "to_char(t, 'YYYY-MM-DD HH24:MI:SS.US-03:30')::timestamptz",
]

TEXT_FIELDS = [
    *(column(name, "string") for name in "tu"),
    *(column(name, "int32") for name in "ab"),
]
TEXT_COLUMNS = "t text, u text, a int, b int"

TEXT_CALLS = [
    *(f"{name}(t)" for name in ("length", "char_length", "character_length", "octet_length")),
    *("left(t, a)", "right(t, a)", "left(t, 2)", "left('ötzi', a)", "length(right(left(t, a), b))"),
    *("substr(t, a)", "substring(t FROM a)", "substr(t, a, b)", "substring(t FROM a FOR b)"),
    *("split_part(t, u, a)", "split_part(t, '/', 2)", "split_part(t, 'aa', -1)"),
    *("strpos(t, u)", "position('a' IN t)", "replace(t, u, 'ö')", "replace(t, 'a', u)"),
    *(
        f"{name}(t{more})"
        for name in ("ltrim", "rtrim", "btrim")
        for more in ("", ", u", ", 'aä/'")
    ),
    *(
        "trim(BOTH FROM t)",
        "t || u",
        "t || '-' || a",
        "concat(t, NULL, a, '-', u, 1.50)",
        "reverse(t)",
    ),
    *("lpad(t, a % 500, u)", "rpad(t, a % 500, 'äb')", "lpad(a::text, 5, '0')", "rpad(t, 7)"),
    *("lower(t)", "upper(t)", "upper(left(t, 1)) || lower(substr(t, 2))", "starts_with(t, 'a%')"),
    *("t ILIKE '%A_B%'", "t NOT ILIKE 'Ä%'", "t ILIKE ANY ('{a%,%I}')", "t LIKE '%a%b'"),
    *(
        "t ~ '^a'",
        "t !~ 'a/b$'",
        "t ~ '^aäb$'",
        "greatest(t, u)",
        "nullif(t, u)",
        "(t, a) >= (u, b)",
    ),
]

EPOCH = datetime(1970, 1, 1)
DAY = 86_400 * 10**6


def micros(text):
    return (datetime.fromisoformat(text) - EPOCH) // timedelta(microseconds=1)


def drawn(rng, count, choices):
    """Rows in which every value of every column occurs, in random combinations."""
    columns = {
        name: rng.sample(list(itertools.islice(itertools.cycle([None, *values]), count)), count)
        for name, values in choices.items()
    }
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


def signed(*magnitudes):
    return [0, *magnitudes, *(-magnitude for magnitude in magnitudes)]


def edge_numbers(rng):
    floats = signed(
        0.5, 1.0, 1.5, 2.5, 100.0, 300.0, 1000.0, 0.1, 1e-5, 9.5e-7, 1e15, 2.0**31, 1e30
    )
    floats += [-0.0, math.nan, math.inf, -math.inf, 999999999999999.9, 0.9999999999999999, 999999.5]
    doubles = [*floats, 5e-324, 1.7e308, 2.0**63, 100000000000000.5, 1.000000000000005]
    integers = signed(1, 2, 3, 7, 31, 32, 63, 64, 500, 9999, 10000)
    scaled = signed(1, 5, 50, 100, 150, 250, 5000, 999, 10**6, 10**6 - 1, 10**10, 10**12 - 1)
    return drawn(rng, 1200, {
        "f": doubles, "g": doubles, "r": floats, "s": [*integers, 32767, -32768],
        **dict.fromkeys("ij", [*integers, 2**31 - 1, -(2**31)]),
        "b": [*integers, 2**63 - 1, -(2**63), 10**16, 3 * 10**17 - 1],
        "d": scaled, "n": scaled, "e": [*scaled, 10**18 - 1, 3 * 10**17],
        "w": [*scaled, *signed(10**38 - 1, 7 * 10**30 - 1, 2**64, 5 * 10**9, 2**53 * 10**10 + 1)],
    })  # fmt: skip


def ordinary_numbers(rng):
    def scaled(digits):
        return rng.choice([-1, 1, 1]) * rng.randrange(10 ** (digits - 3), 10**digits)

    def real():
        return rng.choice([1, 1, 1, -1]) * round(rng.lognormvariate(4, 2), rng.choice([0, 2, 15]))

    return [
        {"f": real(), "g": real(), "r": real() % 10**5, "s": rng.randrange(1, 20), "i": scaled(4)}
        | {"j": scaled(4) % 60, "b": scaled(9), "d": scaled(6), "e": scaled(9), "w": scaled(14)}
        | {"n": scaled(6)}
        for _ in range(600)
    ]


# Clocks change at these instants, in Berlin, São Paulo, Lord Howe, Apia and New York.
CHANGES = [
    *("2024-03-31 01:00", "2024-10-27 01:00", "2018-11-04 03:00", "2018-02-18 02:00"),
    *("2024-04-06 15:00", "2011-12-30 10:00", "2024-11-03 06:00", "2024-03-10 07:00"),
]
DAYS = [
    "1970-01-01",
    "2000-01-01",
    "2001-01-01",
    "2024-01-31",
    "2024-02-29",
    "2021-01-03",
    "1893-04-01",
]


def edge_times(rng):
    times = [micros(text) + step * DAY // 48 for text in CHANGES for step in range(-8, 9)]
    times += [micros(text) + step for text in CHANGES + DAYS for step in (-1, 0, DAY, -DAY)]
    times += [micros("0001-01-01") + step for step in (-400 * DAY, -1, 0)]
    times += [micros("9999-12-31") + DAY + step for step in (-1, 0)]
    times += [-210866803200 * 10**6, 9223372036854775806, 2**53 + 1]
    days = sorted({time // DAY for time in times} | {2145042905})
    return drawn(rng, 700, {
        **dict.fromkeys("tuz", times), "d": days, "n": [*signed(1, 2, 12, 365, 2**31 - 1), 0, 0],
        "f": [*signed(0.5, 1e-7, 1711846800.0000005, 9.3e12, 2.2e11, 1e300), math.nan, math.inf],
    })  # fmt: skip


def ordinary_times(rng):
    def time():
        return rng.randrange(micros("2017-01-01"), micros("2027-01-01"))

    rows = [
        {"t": time(), "u": time(), "z": time(), "d": time() // DAY, "n": rng.randrange(-50, 50)}
        | {"f": time() / 10**6}
        for _ in range(400)
    ]
    # A row group of neighbouring times takes the paths that treat a whole batch at once.
    return rows + [row | dict.fromkeys("tz", rows[0]["t"] + i) for i, row in enumerate(rows[:200])]


def edge_texts(rng):
    texts = [
        "",
        "a",
        " a b ",
        "aaa",
        "a/b/aa/",
        "plain TEXT@[`{",
        "ä",
        "aäb",
        "ÄaXb",
        "日本語 🙂!",
        "é" * 300,
    ]
    texts += ["/", "aa", "a%", "Iıİi", "İ̇", "ΟΔΟΣ ά", "Straße ǆ ŉ", "Привет", "ab" * 3000, "a" * 33]
    counts = [-(2**31), 1 - 2**31, -301, -3, -2, -1, 0, 1, 2, 3, 9, 300, 2**31 - 1]
    return drawn(rng, 1500, {"t": texts, "u": texts, "a": counts, "b": counts})


def ordinary_texts(rng):
    def text(letters, most):
        return "".join(rng.choices(letters, k=rng.randrange(most)))

    return [
        {
            "t": text(letters, 80),
            "u": text(letters, 3),
            "a": rng.randrange(1, 30),
            "b": rng.randrange(9),
        }
        for letters in ["aab/ ABZz"] * 400 + ["aab/ ÄäЖ語"] * 200
    ]


FAMILIES = {
    "numbers": (NUMBER_FIELDS, NUMBER_COLUMNS, NUMBER_CALLS, ordinary_numbers, edge_numbers),
    "times": (TIME_FIELDS, TIME_COLUMNS, TIME_CALLS, ordinary_times, edge_times),
    "texts": (TEXT_FIELDS, TEXT_COLUMNS, TEXT_CALLS, ordinary_texts, edge_texts),
}
