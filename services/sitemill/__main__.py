"""Runs the command as `python -m sitemill`."""

import sys

from sitemill.cli.main import main

sys.exit(main())
