"""Modules import only from the layers above their own, and never in a circle."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = "rtlda_cli"


def imports_in(folder):
    """For each module, those that it imports anywhere: at the top, for type checking, or inside a function."""
    paths = {".".join(path.relative_to(folder.parent).with_suffix("").parts): path for path in folder.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    found = {}
    for module, path in paths.items():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        named = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                wanted = [f"{source}.{alias.name}" for alias in node.names if alias.name != "__version__"]
                named |= {name if name in paths else source for name in wanted}
        found[module] = (named & paths.keys()) - {module}
    return found


def circle_in(imports):
    """The modules of one circle, or nothing."""
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


IMPORTS = imports_in(ROOT / PACKAGE)


def test_modules_import_only_from_the_rows_above():
    table = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("##")[0]
    rows = [line.split("|")[1] for line in table.splitlines() if line.startswith("| `")]
    levels = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)(?:\.py|/)`", row)}

    def level(module):
        """The package's own files, which offer the public names, come last."""
        name = module.removeprefix(PACKAGE).removeprefix(".").partition(".")[0]
        return len(rows) if name in ("", "__main__") else levels[name]

    assert [(module, other) for module in IMPORTS for other in IMPORTS[module] if level(other) > level(module)] == []


def test_there_is_no_circle():
    assert circle_in(IMPORTS) == []


def test_a_hidden_circle_is_seen(tmp_path):
    (tmp_path / "p/q").mkdir(parents=True)
    (tmp_path / "p/q/a.py").write_text("if TYPE_CHECKING:\n    from .b import B\n")
    (tmp_path / "p/q/b.py").write_text("def late():\n    from .. import c\n")
    (tmp_path / "p/c.py").write_text("import p.q.a\n")
    assert set(circle_in(imports_in(tmp_path / "p"))) == {"p.q.a", "p.q.b", "p.c"}
