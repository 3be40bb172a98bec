"""The MCP wire. The only package that imports `mcp`, which takes about a second."""
