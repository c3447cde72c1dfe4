"""The flows that ship with callwise."""

from pathlib import Path

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
