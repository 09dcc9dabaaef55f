"""usage: lint_templates.py REGION TEMPLATE... Prints cfn-lint's matches for each template, as JSON.

It calls the library because the command of conda-forge's package does not start.
"""

import json
import sys
from pathlib import Path

from cfnlint import lint_file

region, *paths = sys.argv[1:]
config = {"regions": [region], "include_checks": ["I"]}
json.dump(
    [
        [f"{m.rule.id} {'.'.join(map(str, m.path))}: {m.message}" for m in lint_file(Path(path), config)]
        for path in paths
    ],
    sys.stdout,
)
