"""Times single conditions on batches, to show which operations are weak."""

import statistics

from ..bench import Bench, print_heading
from ..workloads.sets import RuleSet
from .batches import COLUMNS, compare

CONDITIONS = {
    "flights": [
        "dep_delay > 15",
        "arr_delay IS NULL",
        "dep_delay > arr_delay",
        "dep_delay - arr_delay > 30",
        "abs(dep_delay - 20) < 10",
        "coalesce(arr_delay, 0) > 5",
        "greatest(dep_delay, arr_delay) > 60",
        "flight % 2 = 0",
        "flight IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233)",
        "month(flown) = 12",
        "dayofweek(flown) IN (1, 7)",
        "origin = 'JFK'",
        "dest IN ('LAX', 'SFO', 'SEA', 'DEN')",
        "tailnum RLIKE '^N[0-9]{3}[A-F]'",
    ],
    "orders": [
        "totalprice > 300000.00",
        "totalprice + paid > 500000",
        "abs(totalprice - paid) < 1000",
        "round(totalprice, 0) > 50000",
        "datediff(shipdate, orderdate) > 30",
        "clerk = 'Clerk#000000017'",
    ],
    "products": [
        "price * quantity > 500",
        "sqrt(price) > 10",
        "lower(city) = 'boston'",
        "length(name) > 25",
        "left(sku, 1) = 'C'",
        "name LIKE 'Acme%'",
        "name LIKE '%Oak%Chair%'",
        "name RLIKE '[0-9]+(ml|V)$'",
    ],
    "logs": [
        "url LIKE '%.json'",
        "message LIKE '%timed out%'",
        "lower(message) LIKE '%error%'",
        "message RLIKE '[0-9]{4}ms'",
        "message RLIKE 'Timeout|refused|declined'",
    ],
    "events": [
        "buyer.tier = 'plus'",
        "device.battery < 15",
        "size(tags) > 2",
        "array_contains(tags, 'fraud')",
        "exists(scores, x -> x > 900)",
    ],
}


def measure(bench: Bench) -> None:
    print_heading("Single conditions on batches, in CPU ns a row", "Condition", *COLUMNS)
    cases = (RuleSet(f"`{sql}`", table, [sql]) for table in CONDITIONS for sql in CONDITIONS[table])
    if gains := [compare(bench, rules) for rules in bench.chosen(cases)]:
        faster, median = sum(gain >= 1 for gain in gains), statistics.median(gains)
        print(f"\nAt least as fast on {faster} of {len(gains)}. The median ratio is {median:.1f}.")
