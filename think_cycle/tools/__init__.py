"""A tool is a name, an argument model and a handler. Nothing here knows the wire protocol."""
