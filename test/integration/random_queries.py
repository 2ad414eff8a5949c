"""Seeded quals and aggregates over a table's columns, with constants drawn from its values."""

import random

OPERATORS = ["=", "=", "<>", "<", "<=", ">", ">="]
NUMBER_TYPES = ["smallint", "integer", "bigint", "real", "double precision", "numeric"]
ODD_NUMBERS = [
    "0",
    "-0.0::float8",
    "'NaN'::float8",
    "'NaN'::numeric",
    "'Infinity'::float8",
    "0.1",
    "1.005",
    "0.1::real",
    "9007199254740993",
    "9007199254740992::float8",
    "1e40",
    "-9223372036854775808",
    "32768",
    "NULL::int",
]
PATTERNS = [
    "a%",
    "%a%",
    "%B",
    "a_",
    "_",
    "k01%",
    "k0%-3",
    "%\\%%",
    "a\\_c",
    "%é%",
    "東_",
    "%x%x%",
    "",
    "%",
]
UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]


class Generator:
    def __init__(self, db, heap, seed):
        self.rng = random.Random(seed)
        self.types = {
            name: kind.split("(")[0]
            for name, kind in db.types(heap).items()
            if kind not in ("jsonb", "text[]")
        }
        self.samples = {
            name: db.column(
                f'SELECT quote_literal("{name}") FROM {heap} WHERE "{name}" IS NOT NULL ORDER BY id'
            )
            for name in self.types
        }

    def pick(self, *choices):
        return self.rng.choice(choices)

    def name(self, *kinds):
        names = [name for name, kind in self.types.items() if not kinds or kind.startswith(kinds)]
        return self.rng.choice(names or ["id"])

    def constant(self, name):
        kind = self.types[name]
        literal = (
            f"{self.rng.choice(self.samples[name])}::{'bpchar' if kind == 'character' else kind}"
        )
        if self.rng.random() < 0.7:
            return literal
        if kind in NUMBER_TYPES:
            return self.pick(
                f"{literal}::float8",
                f"{literal}::numeric",
                f"({literal}::numeric + 0.004)",
                *ODD_NUMBERS[: self.pick(1, 20)],
            )
        if kind.startswith(("date", "timestamp")):
            return f"{literal}::{self.pick('date', 'timestamp', 'timestamptz')}"
        return literal

    def comparison(self):
        name = self.name()
        constants = [self.constant(name) for _ in range(self.pick(1, 2, 5))]
        first, operator, negation = constants[0], self.pick(*OPERATORS), self.pick("", "", "NOT")
        return self.pick(
            f'"{name}" {operator} {first}',
            f'"{name}" {operator} {first}',
            f'{first} {operator} "{name}"',
            f'"{name}" {negation} BETWEEN {first} AND {constants[-1]}',
            f'"{name}" {negation} IN ({", ".join(constants + self.pick([], [], ["NULL"]))})',
            f'"{name}" {operator} {self.pick("ANY", "ALL")} (ARRAY[{", ".join(constants)}])',
            f'"{name}" IS {negation} NULL',
            f'"{name}" IS {negation} DISTINCT FROM {first}',
        )

    def time_expression(self):
        name = self.name("date", "timestamp")
        return name, self.pick(
            f'"{name}"::date',
            f'"{name}"::timestamptz',
            f'"{name}"::timestamp',
            f"date_trunc('{self.pick(*UNITS)}', \"{name}\")",
            f"\"{name}\" + interval '{self.pick('1 day', '-3 hours', '1 month')}'",
        )

    def date_part(self):
        unit = self.pick(*UNITS, "dow", "isodow", "doy", "epoch")
        name = self.name("timestamp") if unit in UNITS[:3] else self.name("date", "timestamp")
        return self.pick(f'extract({unit} FROM "{name}")', f"date_part('{unit}', \"{name}\")")

    def number(self, depth=2):
        name = self.name(*NUMBER_TYPES)
        if depth == 0 or self.rng.random() < 0.5:
            return f'"{name}"'
        a, b = self.number(depth - 1), self.pick(self.number(depth - 1), "2", "0.5", "-1")
        return self.pick(
            f"({a} + {b})",
            f"({a} - {b})",
            f"({a} * {b})",
            f"(- {a})",
            f"coalesce({a}, {b})",
            f"abs({a})",
            "(id % 7)",
            f"({a} / 4)",
            f"CASE WHEN {self.comparison()} THEN {a} ELSE {b} END",
            f"CASE id % 3 WHEN 1 THEN {a} END",
            f"({a})::{self.pick('float8', 'numeric', 'bigint', 'numeric(30,1)', 'real')}",
            self.date_part(),
        )

    def predicate(self):
        text, flag, (time, moved) = (
            self.name("text", "character"),
            self.name("boolean"),
            self.time_expression(),
        )
        operator = self.pick(*OPERATORS)
        return self.pick(
            *(self.comparison() for _ in range(7)),
            f"\"{text}\" {self.pick('LIKE', 'LIKE', 'NOT LIKE', 'ILIKE')} '{self.pick(*PATTERNS)}'",
            self.pick(
                f"upper(\"{text}\") = 'A'",
                f"starts_with(\"{text}\", 'k01')",
                f'length("{text}") {operator} 2',
            ),
            f'"{flag}" {self.pick("", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE", "IS UNKNOWN")}',
            f"{moved} {operator} {self.constant(time)}",
            f"{self.number()} {operator} {self.pick(self.number(), '3', '2024', '0.25')}",
        )

    def qual(self, depth=2):
        if depth == 0 or self.rng.random() < 0.45:
            return self.predicate()
        a, b = self.qual(depth - 1), self.qual(depth - 1)
        return self.pick(
            f"({a} AND {b})",
            f"({a} AND {b})",
            f"({a} OR {b})",
            f"({a} OR {b})",
            f"NOT ({a} OR {b})",
            f"({a}) IS NOT TRUE",
        )

    def aggregate(self):
        ordered = f'"{self.name(*NUMBER_TYPES, "date", "timestamp", "text", "character varying")}"'
        call = self.pick(
            "count(*)",
            f'count("{self.name()}")',
            f'count(DISTINCT "{self.name()}")',
            f"count(DISTINCT {self.number()})",
            f"min({ordered})",
            f"max({ordered})",
            f"max({self.number()})",
            f"sum({self.number()})",
            f"sum({self.number()})",
            f"avg({self.number()})",
            f'{self.pick("sum", "avg")}(DISTINCT "{self.name("integer", "bigint")}")',
            f"{self.pick('bool_and', 'bool_or')}({self.comparison()})",
            f"{self.pick('variance', 'stddev', 'var_pop', 'stddev_pop')}({self.number(0)})",
        )
        return call + (f" FILTER (WHERE {self.qual(1)})" if self.rng.random() < 0.2 else "")

    def key(self):
        return self.pick(
            f'"{self.name()}"',
            f'"{self.name()}"',
            f'"{self.name()}"',
            self.number(),
            self.time_expression()[1],
            self.date_part(),
            f'lower("{self.name("text")}")',
            f"({self.comparison()})",
        )
