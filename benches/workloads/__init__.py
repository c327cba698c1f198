"""Seeded tables, and the rule sets that are measured on them."""
