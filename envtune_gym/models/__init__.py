"""Language models: loading, endpoints, chat templates, tool-call parsers and sampling. It imports no env."""
