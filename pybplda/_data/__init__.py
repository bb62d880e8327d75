"""Documents, vocabularies, target encoders and splits: the inputs of training and inference."""
