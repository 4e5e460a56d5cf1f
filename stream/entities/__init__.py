"""Named entities: CoNLL files, an HMM and a CRF behind one interface, and their scores."""
