"""Names -> signatures and functions: the decorators that built-ins and plug-ins share."""
