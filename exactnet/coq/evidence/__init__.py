"""From a certificate to the steps of the checker in Coq. Nothing here is trusted."""
