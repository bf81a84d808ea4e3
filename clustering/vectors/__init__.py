"""What texts mean: the embedding model, the similarity of texts, and the relation that the algorithms see."""
