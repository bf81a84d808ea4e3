"""Signing for Amazon OpenSearch Service. `signer` and `credentials` need the extra `aws`, so they are imported late."""
