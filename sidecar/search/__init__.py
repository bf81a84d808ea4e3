"""One search on its way: parse, plan, rewrite, attach. Only `handler` does I/O."""
