"""A module for each group of published figures. `__main__.PARTS` lists them."""
