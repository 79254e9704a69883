"""One module for each benchmark, with a function `run(bench: Bench) -> list[Table]`."""
