"""From run records to tables, intervals and figures."""
