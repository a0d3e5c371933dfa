"""Compiles TikZ snippets as their first lines ask, in documents such as people have."""

import re
import subprocess


def compiled(source, folder, engine="pdflatex"):
    """Runs the engine, and returns its log."""
    (folder / "figure.tex").write_text(source)
    command = [engine, "-halt-on-error", "-no-shell-escape", "figure.tex"]
    done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=300)
    log = (folder / "figure.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    return log


def needs_of(snippets):
    """Only the packages and libraries that they ask for."""
    first_lines = "".join(snippet.partition("\n")[0] for snippet in snippets)
    return "".join(dict.fromkeys(re.findall(r"\\use(?:package|tikzlibrary){.*?}", first_lines)))


def in_one_document(snippets, start=r"\documentclass[tikz, border=2mm]{standalone}", each="%s", preamble=""):
    body = "".join(each % snippet for snippet in snippets)
    return f"{start}{needs_of(snippets)}{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"
