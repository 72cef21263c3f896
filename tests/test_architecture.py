"""The rules in docs/architecture.md."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "gitmem"
LAYERS = [
    *("__main__", "cli", "web", "status", "agents", "capture", "recall", "sources", "memory"),
    *("store", "files", "secrets", "tokens", "errors", "__init__"),
]
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        (module, name)
        for module, tree in MODULES.items()
        for name in imports(tree)
        if name[0] == "gitmem" and name[1] in LAYERS[: LAYERS.index(module[0])]
    ]
    assert upward == []


def test_no_module_imports_anothers_private_name():
    names = (name for tree in MODULES.values() for name in imports(tree) if name[0] == "gitmem")
    assert [name for name in names if name[-1][0] == "_" and name[-1] != "__version__"] == []


def test_formats_and_the_detector_touch_no_disk_or_network():
    forbidden = {
        "os",
        "pathlib.Path",
        "subprocess",
        "socket",
        "sqlite3",
        "shutil",
        "urllib.request",
    }
    for module, tree in MODULES.items():
        if module[0] in ("files", "secrets"):
            used = {".".join(name[:depth]) for name in imports(tree) for depth in (1, 2)}
            assert not used & forbidden, module


def test_only_the_command_line_prints():
    for module, tree in MODULES.items():
        called = {
            getattr(node.func, "id", "") for node in ast.walk(tree) if isinstance(node, ast.Call)
        }
        assert module[0] == "cli" or "print" not in called, module
