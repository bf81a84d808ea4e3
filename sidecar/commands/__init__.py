"""The subcommands of `antfacets`. Each imports what is slow to load only when it runs."""
