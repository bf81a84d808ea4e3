"""The interchangeable middle of the pipeline: texts in, groups of them out."""
