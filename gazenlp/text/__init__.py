"""Words, sentences and tokens, and what can be known of a word: its frequency and surprisal."""
