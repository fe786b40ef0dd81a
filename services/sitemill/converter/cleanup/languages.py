"""Reads a code block's language from the classes and attributes that highlighters leave."""

import functools
import re

from turbohtml import Element

_KNOWN = frozenset((
    "ada", "apache", "asm", "astro", "awk", "bash", "bat", "c", "c#", "c++", "clojure", "cmake", "console", "cpp", "cs",
    "csharp", "css", "csv", "cuda", "dart", "diff", "docker", "dockerfile", "elixir", "elm", "erlang", "fish",
    "fortran", "fsharp", "glsl", "go", "golang", "gradle", "graphql", "groovy", "haskell", "hcl", "html", "http", "ini",
    "java", "javascript", "jinja", "js", "json", "json5", "jsonc", "jsx", "julia", "kotlin", "latex", "lisp", "lua",
    "make", "makefile", "markdown", "matlab", "md", "mdx", "mermaid", "nginx", "nim", "nix", "objc", "ocaml", "perl",
    "php", "powershell", "proto", "protobuf", "py", "pycon", "python", "python3", "r", "rb", "ruby", "rust", "sass",
    "scala", "scheme", "scss", "sh", "shell", "sql", "svelte", "swift", "tcl", "terraform", "tex", "toml", "ts", "tsx",
    "typescript", "vb", "vim", "vue", "xml", "yaml", "yml", "zig", "zsh",
))  # fmt: skip
_PLAIN = ("default", "none", "text", "plain", "plaintext", "txt", "auto", "undefined", "null", "nohighlight")
_ALIASES = {"python3": "python", "py3": "python"} | dict.fromkeys(_PLAIN, "")
_NAME = r"([a-z0-9][\w+#.-]*)"
_DECLARED = re.compile(rf"(?:^|\s)(?:language-|lang-|brush: ?){_NAME}")
_DECLARED_AROUND = re.compile(rf"(?:^|\s)(?:highlight-source-|highlight-text-|language-|highlight-){_NAME}")
_HINTED = re.compile(rf"(?:^|\s)(?:[\w-]*?(?:lang|language|source|src|code|sp|highlight)-)?{_NAME}")


def language_of(element: Element) -> str | None:
    """None where the element says nothing, and empty where it says that the text is plain."""
    named = element.attr("data-language") or element.attr("data-lang") or element.attr("language")
    classes = f"language-{named}" if named else element.attr("class") or element.attr("lang")
    if not classes:
        return None
    if element.tag in ("pre", "code"):
        return _language_in(classes)
    return _language_around(classes, element.matches(".notranslate, .highlight, :has(> .highlight)"))


@functools.lru_cache(maxsize=1024)
def _language_in(classes: str) -> str | None:
    classes = classes.lower()
    names = _DECLARED.findall(classes) or [name for name in _HINTED.findall(classes) if name in _KNOWN]
    return _ALIASES.get(names[0], names[0]) if names else None


@functools.lru_cache(maxsize=1024)
def _language_around(classes: str, is_highlighter: bool) -> str | None:
    """Any element may wrap a block, and `language-en` or `highlight-box` there names no language."""
    classes = classes.lower()
    for name in _DECLARED_AROUND.findall(classes):
        if name in _KNOWN or name in _ALIASES or is_highlighter or (f"language-{name}" in classes and len(name) > 5):
            return str(_ALIASES.get(name, name))
    hinted = (name for name in _HINTED.findall(classes) if name in _KNOWN)
    return next((name for name in hinted if f"-{name}" in classes or "highlight" in classes), None)
