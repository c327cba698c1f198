"""Conditions in the languages of other engines, and the programs that time those engines."""
