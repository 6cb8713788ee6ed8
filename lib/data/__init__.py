"""Files, tables, settings, text and prepared data. It knows no corpus and no model."""
