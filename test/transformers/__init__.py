"""Small transformers, built as converters write them and checked against float64."""
