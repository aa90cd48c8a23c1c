"""docs/streams.md, followed word for word, with none of the library's code or shortcuts."""
