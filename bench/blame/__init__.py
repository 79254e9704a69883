"""The generated programs on which inferred blame is scored."""
