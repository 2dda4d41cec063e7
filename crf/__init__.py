"""The linear-chain CRF: decoding, training and the tagger."""
