"""The entry point for `python -m asciikmeans`."""

import sys

from asciikmeans.cli import main

sys.exit(main())
