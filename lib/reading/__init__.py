"""Reading text, tables and settings as people save them."""
