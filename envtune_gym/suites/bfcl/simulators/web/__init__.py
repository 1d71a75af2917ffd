"""BFCL's web search questions, and the live web that they are answered on."""
