"""Name a setting as its reader types it: `--nu` on the command line, `nu=` in Python.

Every message that names a setting or a command goes through `flag` or `command`.
"""

on_command_line = False  # the entry point sets this, and hands it to its workers

# A keyword is its flag with underscores, except for these.
_KEYWORDS = {"--lambda": "lam"}
_LIST_KEYWORDS = {
    "--annotation": "annotations",
    "--class": "classes",
    "--covariate": "covariates",
    "--drop-class": "drop_classes",
    "--drop-sample": "drop_samples",
}


def flag(name: str, value: object = None, quoted: bool = False) -> str:
    """`flag("--k", "auto")` is `--k auto` or `k='auto'`. A switch has the value True.

    `quoted` is for users' own text, which may hold spaces.
    """
    if on_command_line:
        if value is None or value is True:
            return name
        if isinstance(value, float):
            return f"{name} {value:g}"
        return f"{name} {_for_a_shell(str(value)) if quoted else value}"
    keyword = _KEYWORDS.get(name) or _LIST_KEYWORDS.get(name) or name.removeprefix("--").replace("-", "_")
    if value is None:
        return f"{keyword}="
    return f"{keyword}={[value] if name in _LIST_KEYWORDS else value!r}"


def _for_a_shell(text: str) -> str:
    """In quotes, so that a shell passes on every character as it is."""
    return "'" + text.replace("'", "'\\''") + "'"


def command(name: str) -> str:
    """`rtlda preprocess` or `preprocess()`."""
    return f"rtlda {name}" if on_command_line else f"{name}()"
