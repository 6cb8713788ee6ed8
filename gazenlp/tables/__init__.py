"""One reader for each kind of table about reading.

Read the modules in this order:

- `cells` opens a table of any format, with the help of `headers` and `delimited` (CSV and TSV),
  `workbooks` (xlsx) and `records` (JSON lines and Parquet). `columns` gives its columns our names.
- `table` holds the result. It turns cells into words, ids and numbers, with `values` and `lists`.
- `words`, `texts`, `conll`, `gaze` and `fixations` each read and check one kind of input. `events`,
  `locating`, `boxes` and `trial_columns` are steps of `fixations`.
- `recording` holds checked fixations, `measures` computes their measures, and `output` writes CSV.
"""
