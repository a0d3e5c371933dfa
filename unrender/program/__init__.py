"""Calls, loops, program text, and the language and policy contracts."""
