"""jsonschema does without this optional module, whose import costs each process a second."""

raise ImportError
