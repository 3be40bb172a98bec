"""think-cycle-hook: what a host runs at the start of a conversation, around a tool call, and before a stop."""
