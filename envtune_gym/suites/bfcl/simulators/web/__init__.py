"""The live web, on which BFCL's search questions are answered."""
