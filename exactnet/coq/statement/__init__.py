"""The theorem that a referee reads: from a claim to Coq's text, and to its syntax tree."""
