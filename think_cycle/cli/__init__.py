"""The think-cycle command."""
