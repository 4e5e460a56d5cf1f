"""Every Redis key and all Lua."""
