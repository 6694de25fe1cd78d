"""One module for each measure, with a `measure(bench: Bench) -> list[Comparison]`."""
