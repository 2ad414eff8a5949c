"""Seeded reporting queries and subqueries over the tables of a JoinGenerator."""

from random_joins import FAMILIES

KEYS = ["@.small", "@.num / 40", "@.loose", "@.word", "@.flag", "@.icu", "@.id % 5", "@.rounded"]
ORDERS = [
    "@.f8",
    "@.price",
    "@.odd",
    "@.ts",
    "@.word",
    "@.icu",
    "@.small",
    "@.huge",
    "@.num - @.small",
]
# Equal values of these print alike, so it does not matter which one an aggregate gives.
PLAIN_VALUES = [
    "@.small",
    "@.num",
    "@.price",
    "@.day",
    "@.at",
    "@.word",
    "@.icu",
    "@.code",
    "@.blob",
]
# This divides by zero for one row, which no outer row asks for.
NEVER_ASKED_ID = 777
FAILS_FOR_ONE_ROW = f"1000 / (@.id - {NEVER_ASKED_ID})"


def as_text(query):
    return f"SELECT r::text FROM ({query}) r ORDER BY 1"


class ReportGenerator:
    def __init__(self, joins):
        self.joins, self.pick, self.rng, self.of = joins, joins.pick, joins.rng, joins.of

    def source(self):
        """A tree, and all that follows FROM in a query of it."""
        tree = self.joins.tree(self.pick(1, 1, 1, 2))
        return tree, f"{tree.text} WHERE {self.joins.where(tree, False)}"

    def keys(self, tree, *counts):
        return list(dict.fromkeys(self.of(tree, *KEYS) for _ in range(self.pick(*counts))))

    def direction(self):
        return f"{self.pick('', 'DESC')} {self.pick('', 'NULLS FIRST', 'NULLS LAST')}"

    def plain_call(self, tree):
        return self.pick(
            "count(*)",
            f"count(DISTINCT {self.of(tree, '@.num', '@.code', '@.odd', '@.f8')})",
            f"{self.pick('sum', 'avg')}({self.of(tree, '@.price', '@.odd', '@.huge', '@.big')})",
            f"{self.pick('min', 'max')}({self.of(tree, *PLAIN_VALUES[:-1])})",
            ", ".join(f"sum({self.of(tree, '@.num', '@.u32')} + {i})" for i in (-9, 0, 3, 4, 80)),
        )

    def holding_call(self, tree):
        value, order = self.of(tree, *PLAIN_VALUES), self.direction()
        fraction = self.pick(0, 0.25, 0.5, 0.999, 1, "NULL::float8", "ARRAY[[0.9, NULL], [0, 0.3]]")
        # Adding 0 turns -0 into 0, which PostgreSQL would not tell apart when it sorts.
        number = self.of(tree, "@.f8 + 0", "@.f4 + 0::real", "@.num", "@.big", "@.price")
        ranked, text = (
            self.pick(number, self.of(tree, "@.day", "@.at")),
            self.of(tree, "@.icu", "@.word"),
        )
        call = self.pick(
            f"percentile_cont({fraction}) WITHIN GROUP (ORDER BY {number} {order})",
            f"percentile_disc({fraction}) WITHIN GROUP (ORDER BY {ranked} {order})",
            f"mode() WITHIN GROUP (ORDER BY {self.pick(value, number)} {order})",
            f"array_agg(DISTINCT {value} {self.pick('', f'ORDER BY {value} {order}')})",
            f"array_agg(DISTINCT {number})",
            f"string_agg(DISTINCT {text}, {self.pick(repr(', '), 'NULL')} ORDER BY {text} {order})",
            f"count(DISTINCT ({value}, {self.of(tree, '@.odd', '@.f8', '@.flag', '@.padded')}))",
        )
        return call + self.pick("", "", f" FILTER (WHERE {self.of(tree, '@.id')} % 3 = 0)")

    def grouping_sets_query(self):
        tree, source = self.source()
        keys = self.keys(tree, 1, 2, 3)
        some = [", ".join(self.rng.sample(keys, self.rng.randint(0, len(keys)))) for _ in range(3)]
        grouping = self.pick(
            f"ROLLUP ({', '.join(keys)})",
            f"CUBE ({', '.join(keys)})",
            f"GROUPING SETS ({', '.join(f'({each})' for each in some + keys)})",
            f"{self.of(tree, '@.id')}, ROLLUP ({', '.join(keys)})",
        )
        calls = [
            self.pick(self.plain_call, self.plain_call, self.holding_call)(tree) for _ in range(2)
        ]
        having = self.pick("", "HAVING count(*) > 1", f"HAVING grouping({keys[0]}) = 1")
        shown = ", ".join([*keys, f"grouping({', '.join(keys)})", *calls])
        return as_text(f"SELECT {shown} FROM {source} GROUP BY {grouping} {having}")

    def held_values_query(self):
        tree, source = self.source()
        keys = self.keys(tree, 0, 1, 2)
        calls = [self.holding_call(tree) for _ in range(self.pick(1, 3))]
        return as_text(
            f"SELECT {', '.join(keys + calls)} FROM {source} GROUP BY {', '.join(keys) or '()'}"
        )

    def first_of_group_query(self):
        tree, source = self.source()
        keys = ", ".join(
            self.keys(tree, 1, 2) + self.pick([], [self.of(tree, "@.odd", "@.f8", "@.padded")])
        )
        ids = ", ".join(f"{alias}.id" for alias in tree.aliases)
        order, shown = f"{self.of(tree, *ORDERS)} {self.direction()}", self.joins.column(tree)
        # Two rows of a UNION ALL may have the same id, so the shown column breaks the last ties.
        total = f"{order}, {ids}, ({shown})::text"
        if self.rng.random() < 0.4:
            return as_text(
                f"SELECT DISTINCT ON ({keys}) ROW({ids}, {shown})::text FROM {source} ORDER BY {keys}, {total}"
            )
        function = self.pick("row_number", "rank", "dense_rank")
        window = f"{self.pick(f'PARTITION BY {keys}', '')} ORDER BY {total if function == 'row_number' else order}"
        numbered = (
            f"SELECT concat({ids}) ids, {shown} shown, {function}() OVER ({window}) n FROM {source}"
        )
        return as_text(
            f"SELECT * FROM ({numbered}) w WHERE {self.pick('n <= 3', 'n = 2', '5 > n', 'n = 1')}"
        )

    def branch(self):
        tree, source = self.source()
        key = self.of(tree, "@.small", "@.id % 7", "3", "NULL::int")
        amount = self.of(
            tree,
            "@.price",
            "@.loose",
            "@.odd",
            "@.huge * @.huge",
            "@.num",
            "0.5",
            "NULL::numeric(12,2)",
        )
        other = self.of(tree, "@.word", "lower(@.code)", "'x'", "@.point ->> 'y'")
        if self.rng.random() < 0.3:
            return f"SELECT k, sum(a) a, max(w) w FROM (SELECT {key} k, {amount} a, {other}::text w FROM {source}) b GROUP BY k"
        return f"SELECT {key} k, {amount} a, ({other})::text w FROM {source}"

    def appended_query(self):
        rows = " UNION ALL ".join(f"({self.branch()})" for _ in range(self.pick(1, 2, 3)))
        rows = f"({rows} {self.pick('', 'OFFSET 0')}) u"
        where = self.pick("true", "a > 0", "w LIKE '%a%'")
        return as_text(
            self.pick(
                f"SELECT k, count(*), sum(a), min(w) FROM {rows} WHERE {where} GROUP BY k",
                f"SELECT w, count(DISTINCT a) FROM {rows} WHERE {where} GROUP BY w",
                f"SELECT f.id, count(*), sum(a) FROM {rows} JOIN {{}}.few f ON f.small = k GROUP BY 1",
                f"SELECT n, count(*) FROM (SELECT count(*) n FROM {rows} GROUP BY a) g GROUP BY n",
            )
        )

    def set_operation_query(self):
        def side():
            tree, source = self.source()
            return f"SELECT {self.of(tree, '@.small')}, {self.of(tree, '@.word')} FROM {source}"

        query = side()
        for _ in range(self.pick(1, 2)):
            query += (
                f" {self.pick('UNION', 'INTERSECT', 'EXCEPT')} {self.pick('', '', 'ALL')} {side()}"
            )
        return as_text(query)

    def partitions_query(self):
        """The subquery is run for several bounds, each of which prunes other partitions."""
        key, value = (self.pick(*ORDERS).replace("@", "p") for _ in range(2))
        source = f"{{}}.parted p WHERE {self.pick('true', 'p.id >= v.bound', 'p.id < v.bound')}"
        inner = self.pick(
            f"SELECT id FROM {source} ORDER BY {self.pick(key, 'id')} {self.direction()}, id LIMIT {self.pick(1, 9)}",
            f"SELECT min({key}) IS NULL, max(id), min(day), max(price), max(small) FROM {source}",
            f"SELECT {self.pick('max', 'min')}({self.pick('id', 'small', 'ts', 'word')}) FROM {source}",
            f"SELECT count(*) FROM {source}",
            f"SELECT p.flag, count({value}), sum(loose), max(point::text) FROM {source} GROUP BY 1",
        )
        if "v.bound" not in inner:
            return as_text(inner)
        return as_text(
            f"SELECT * FROM (VALUES (1500), (0), (2200), (900)) v(bound), LATERAL ({inner} OFFSET 0) l"
        )

    def outer_rows(self):
        table = f"{self.pick('{}', 'heap')}.{self.pick('large', 'coded', 'parted')}"
        return f"{table} o", f"o.id % 47 = {self.pick(0, 6)}"

    def inner_rows(self):
        """What follows FROM in a subquery, and its qual on the outer row."""
        family = self.pick(*FAMILIES, *FAMILIES[:7], *[["@.id"]] * 9)
        keys = f"{self.pick(*family).replace('@', 'i')} = {self.pick(*family).replace('@', 'o')}"
        source = f"{{}}.{self.pick('large', 'coded', 'shuffled', 'parted', 'empty')} i"
        source += self.pick("", "", " JOIN {}.coded j ON j.id = i.id")
        more = self.pick("", "", "AND i.flag", "AND i.small = o.small", "AND i.num < o.num + 5")
        return source, self.pick(*[f"{keys} {more}"] * 9, "i.num < o.num")

    def correlated_query(self):
        (outer, few), (inner, qual) = self.outer_rows(), self.inner_rows()
        amount = self.pick("i.price", "i.odd", "i.num", "i.small")
        if qual.startswith("i.id = o.id"):
            amount = self.pick(amount, FAILS_FOR_ONE_ROW.replace("@", "i"))
        call = self.pick(
            "count(*)",
            f"sum({amount})",
            f"1.5 * avg({amount})",
            f"max({amount})",
            f"coalesce(min({amount}), 2)",
        )
        value = f"(SELECT {call} FROM {inner} WHERE {qual})"
        latest = f"SELECT i.id, i.point, i.odd FROM {inner} WHERE {qual} ORDER BY i.f8 DESC, i.id LIMIT 2"
        return as_text(
            self.pick(
                *[
                    f"SELECT o.id FROM {outer} WHERE {few} AND {self.pick('o.price', 'o.small', 0)} {self.pick('<', '>=')} {value}"
                ]
                * 2,
                f"SELECT o.id, {value} + 0.0 = 0, round({value}, 9) FROM {outer} WHERE {few}",
                f"SELECT o.id FROM {outer} WHERE {few} AND (o.flag OR EXISTS (SELECT FROM {inner} WHERE {qual} AND {amount} > 0))",
                f"SELECT o.id, l.* FROM {outer} LEFT JOIN LATERAL ({latest}) l ON true WHERE {few}",
            )
        )

    def membership_query(self):
        family = self.pick(*FAMILIES[:8])
        outer, member = (self.pick(*family).replace("@", alias) for alias in "oi")
        members = f"SELECT {member} FROM {{}}.{self.pick('large', 'coded', 'parted', 'empty')} i"
        members += self.pick(
            "", *[f" WHERE {member} IS NOT NULL"] * 2, " WHERE i.flag AND i.id > 2000"
        )
        test = self.pick(
            "{0} NOT IN ({1})",
            "{0} NOT IN ({1})",
            "(o.flag OR {0} IN ({1}))",
            "NOT (o.flag AND {0} IN ({1}))",
        )
        source = f"{self.pick('{}', 'heap')}.{self.pick('shuffled', 'few')} o"
        return f"SELECT count(*), sum(o.id) FROM {source} WHERE {test.format(outer, members)}"

    def cte_query(self):
        """The share fails for the rows that the CTE's own qual drops."""
        tree, source = self.source()
        key, small = self.of(tree, "@.id % 5", "@.small", "@.num"), self.of(tree, "@.small")
        body = self.pick(
            f"SELECT {key} k, {self.of(tree, '@.word')} w, sum({self.of(tree, '@.price')}) a FROM {source} GROUP BY 1, 2",
            f"SELECT {key} k, {self.of(tree, '@.word')} w, 60 / {small} a FROM {source} AND {small} <> 0",
            f"({self.branch()}) UNION ALL ({self.branch()})",
        )
        quals = [
            self.pick("@.k = 1", "@.k = 2 AND @.w < 'b'", "@.a > 10", "@.w = 'a'").replace(
                "@", alias
            )
            for alias in "xy"
        ]
        return f"""WITH c AS ({body}) SELECT count(*), sum(x.a)::text, max(y.w) FROM c x
            {self.pick("", "LEFT")} JOIN (SELECT k, max(w) w FROM c y WHERE {quals[1]} GROUP BY k) y USING (k) WHERE {quals[0]}"""
