"""`python -m gazenlp` is the `gazenlp` command."""

import sys

from gazenlp.cli import main

sys.exit(main())
