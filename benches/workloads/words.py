"""The vocabulary of the tables. No word holds an apostrophe, a backslash or a LIKE wildcard."""


def listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


CARRIERS = listed("UA, B6, EV, DL, AA, MQ, US, 9E, WN, VX, FL, AS, F9, YV, HA, OO")
AIRPORTS = listed("ORD, ATL, LAX, BOS, MCO, CLT, SFO, FLL, MIA, DCA, DTW, DFW, RDU, TPA, DEN, SEA")
STATES = listed("""CA, TX, FL, NY, PA, IL, OH, GA, NC, MI, NJ, VA, WA, AZ, TN, MA, IN, MO, MD, WI,
    CO, MN, SC, AL, LA, KY, OR, OK, CT, UT, IA, NV, AR, KS, MS, NM, NE, ID, WV, HI, NH, ME, MT, RI,
    DE, SD, ND, AK, VT, WY""")
CITIES = listed("""New York, Los Angeles, Chicago, Houston, Phoenix, Philadelphia, San Antonio,
    San Diego, Dallas, San José, Austin, Jacksonville, Fort Worth, Columbus, Charlotte, Seattle,
    San Francisco, Denver, Oklahoma City, Nashville, El Paso, Boston, Portland, Las Vegas, Detroit,
    Memphis, Louisville, Salt Lake City, New Orleans, Cañon City, Kansas City, Fort Collins""")
PRIORITIES = listed("1-URGENT, 2-HIGH, 3-MEDIUM, 4-NOT SPECIFIED, 5-LOW")
REMARKS = listed("""special, requests, pending, deposits, final, accounts, express, packages,
    regular, ideas, quickly, carefully, above, the, among, even, bold, sleep, wake, unusual""")
BRANDS = listed("Acme, Northfield, Blue Heron, ORBIT, Kestrel, Müller, Tidewater, Juno, Redwood")
FINISHES = listed("Steel, Oak, wireless, Compact, Heavy Duty, Organic, Glass, Pro, Folding, LED")
GOODS = listed("""Kettle, Desk Lamp, Chair, Backpack, Speaker, Drill, Blender, Monitor, Tent, Cable,
    Notebook, Toaster, Router, Bottle, Headphones, Shelf""")
SIZES = ["", "XL", "Mini", "2000", "500ml", "12V", "Mk 2", "(refurbished)"]
USERS = listed("alice, bob, Carol, dmitri, Priya, wei.zhang, KENJI, José, Zoë, admin, support2")
HOSTS = listed("example.com, shop.example.org, mail.example.net, eu.example.com, cdn.example.net")
SERVICES = listed("""checkout, billing, gateway, inventory, shipping, search, catalog, identity,
    ledger, pricing, returns, notify, fraud, tax, loyalty, warehouse""")
RESOURCES = listed("carts, invoices, customers, products, refunds, coupons, vouchers, addresses")
EVENTS = [
    "request completed",
    "order accepted, 3 items reserved",
    "payment authorized by issuer",
    "cache miss, reading from the primary database",
    "login succeeded",
    "health check passed",
    "upstream request timed out, retry 2 of 3",
    "payment was declined: insufficient funds",
    'query "lamps on sale" returned no results',
    "SocketTimeoutException while reading the response",
    "nightly export finished: checksum verified, archive moved to cold storage, manifest sent",
    "validation Error in field quantity: value is out of range",
    "connection refused by replica",
    "Échec du paiement, carte refusée",
    "注文の処理に失敗しました",
    "unhandled TypeError\n  at load (line 214)\n  at main (line 3)",
]
