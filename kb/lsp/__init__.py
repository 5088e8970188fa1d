"""The editor's view of a vault. `server` routes each request to a function of a `Document`."""
